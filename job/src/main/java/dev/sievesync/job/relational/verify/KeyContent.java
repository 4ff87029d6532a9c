package dev.sievesync.job.relational.verify;

/**
 * What one side has under a key.
 *
 * @param digest the sum of those rows' digests
 */
record KeyContent(long rows, long digest) {
  static final KeyContent NOTHING = new KeyContent(0, 0);

  KeyContent plus(KeyContent other) {
    return new KeyContent(rows + other.rows, digest + other.digest);
  }
}
