package dev.sievesync.job.config;

import java.util.Locale;

/** What happens to rows that a destination table holds before the first copy. */
public enum Existing {
  REFUSE,
  REPLACE,
  MERGE;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
