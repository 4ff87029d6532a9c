package dev.sievesync.udf.problem;

/** Says that the plan no longer fits the servers. The job then plans again and goes on. */
public final class PlanOutdatedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public static final String ALTERED = "the table was altered at the source";

  private final String reason;

  public PlanOutdatedException(String message) {
    super(message);
    this.reason = message;
  }

  public PlanOutdatedException(Object table, String reason) {
    super(table + ": " + reason);
    this.reason = reason;
  }

  /** The message without the table's name. */
  public String reason() {
    return reason;
  }
}
