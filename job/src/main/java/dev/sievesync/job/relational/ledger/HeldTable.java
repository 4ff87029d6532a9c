package dev.sievesync.job.relational.ledger;

import dev.sievesync.udf.row.TableName;

/**
 * A table that the objects take, and that the job leaves alone until the user acts. The other
 * tables go on. It is stored as JSON under these names.
 *
 * @param target where it would go
 * @param reason a clause, to follow "is held:"
 * @param remedy a sentence
 */
public record HeldTable(TableName source, TableName target, String reason, String remedy) {
  public String message() {
    return "%s is held: %s. %s".formatted(source, reason, remedy);
  }
}
