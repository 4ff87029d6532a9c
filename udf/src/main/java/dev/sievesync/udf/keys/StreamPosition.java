package dev.sievesync.udf.keys;

/**
 * A position in a server's replication stream.
 *
 * @param database the one selected there, which the source does not repeat on resuming
 */
public record StreamPosition(String replicationId, long offset, int database) {}
