package dev.sievesync.bench;

import java.util.Locale;

/** What is measured, and the figure that sievesync is to reach. */
enum Scenario {
  COPY("Copy", 2),
  SPARSE("Copy, filter passing 1%", 4),
  UNIFORM("Log, uniform", 1.25),
  HOT("Log, hot keys", 1.5),
  LATENCY("Commit to visible, p99", 2),
  IDLE("Idle, share of a core", 5),
  TENFOLD("Ten times the rows", 11),
  TABLES("The same rows in 500 tables", 2),
  VERIFY("Verify", 1),
  NEIGHBOUR("Staleness beside a copy of ten times the rows", 5),
  ALTER("ADD COLUMN with a default on ten times the rows", 5),
  CROWD("Staleness while some of 1,000 tables are altered", 5),
  BURST("Staleness while 500 of 1,000 tables are altered at once", 5),
  TRUNCATE("Staleness while one of 1,000 tables is truncated every second", 5);

  final String title;
  final double target;

  Scenario(String title, double target) {
    this.title = title;
    this.target = target;
  }

  /** Whether the peers run it too. */
  boolean isRace() {
    return compareTo(HOT) <= 0;
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
