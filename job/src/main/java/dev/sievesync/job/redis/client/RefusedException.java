package dev.sievesync.job.redis.client;

/** A server answered with an error. */
final class RefusedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String answer;
  private final boolean mayPass;

  RefusedException(Reply.Refusal refusal) {
    super("The %s answered: %s".formatted(refusal.role(), refusal.message()));
    answer = refusal.message();
    mayPass = refusal.mayPass();
  }

  String answer() {
    return answer;
  }

  boolean mayPass() {
    return mayPass;
  }
}
