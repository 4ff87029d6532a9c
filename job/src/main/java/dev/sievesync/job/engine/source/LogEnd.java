package dev.sievesync.job.engine.source;

/**
 * Where a log ended when it was looked at.
 *
 * @param sourceMillis the source's clock then, which also gives the commits their times
 */
public record LogEnd(LogPosition position, long sourceMillis) {}
