package dev.sievesync.job.ledger;

import dev.sievesync.job.engine.LogPosition;
import java.io.Serializable;
import java.util.Map;

/**
 * What the destination has recorded about one flow.
 *
 * @param incarnation drawn when the job starts afresh, so that the state and the writers of an
 *     earlier job of the same name are never taken for its own
 * @param start where the log is read from, and the changes are counted from
 */
public record LedgerEntry(
    String flow,
    String incarnation,
    Phase phase,
    LogPosition start,
    Map<String, String> fingerprint)
    implements Serializable {}
