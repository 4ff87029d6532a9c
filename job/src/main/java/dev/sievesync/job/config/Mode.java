package dev.sievesync.job.config;

import java.util.Locale;

/** How much of the sync a job does. */
public enum Mode {
  FULL_AND_INCREMENTAL,
  FULL,
  INCREMENTAL;

  public boolean copies() {
    return this != INCREMENTAL;
  }

  public boolean follows() {
    return this != FULL;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
