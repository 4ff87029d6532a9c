package dev.sievesync.job.redis.sink;

/** The destination can be kept right only by copying everything again. The message says why. */
final class CopyNeededException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  CopyNeededException(String reason) {
    super(reason);
  }
}
