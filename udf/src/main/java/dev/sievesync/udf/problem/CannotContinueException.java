package dev.sievesync.udf.problem;

/** Something that a running job cannot keep right and that trying again would not mend. */
public class CannotContinueException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public CannotContinueException(String message) {
    super(message);
  }

  public CannotContinueException(String message, Throwable cause) {
    super(message, cause);
  }
}
