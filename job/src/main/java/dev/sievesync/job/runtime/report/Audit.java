package dev.sievesync.job.runtime.report;

/** Is told what a comparison of the destination with the source finds, on any thread. */
public interface Audit {
  /** Says what the comparison is waiting for or doing. */
  void notice(String message);

  /** Adds something that the reader of the result should know. A repeat is left out. */
  void note(String message);

  /** Adds to the steps of the progress bar. */
  void expect(long steps);

  void advance(long steps);

  /** Takes a difference that lag does not explain. */
  void differs(Difference difference);

  /** Takes a table's counts, once, after its differences. */
  void compared(Tally tally);
}
