package dev.sievesync.job.relational.flink.log;

/**
 * How much heap the changes of a log may take.
 *
 * @param uncheckpointedBytes for those that no checkpoint holds yet
 * @param heldBytes for those of one transaction, whose end is awaited
 */
record LogMemory(long uncheckpointedBytes, long heldBytes) {
  /** Larger commits cost less for each row, but on a cluster other jobs may need the heap too. */
  static LogMemory of(long heapBytes, boolean embedded) {
    return new LogMemory(
        Math.min(heapBytes / (embedded ? 8 : 16), 128 << 20), Math.min(heapBytes / 64, 16 << 20));
  }

  LogMemory dividedAmong(int flows) {
    return new LogMemory(uncheckpointedBytes / flows, heldBytes / flows);
  }
}
