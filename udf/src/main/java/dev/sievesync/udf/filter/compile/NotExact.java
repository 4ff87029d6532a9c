package dev.sievesync.udf.filter.compile;

/** Java cannot be sure of the source's answer, to a whole condition or for one row. */
final class NotExact extends RuntimeException {
  private static final long serialVersionUID = 1L;

  NotExact() {
    super(null, null, false, false);
  }

  static void unless(boolean exact) {
    if (!exact) {
      throw new NotExact();
    }
  }
}
