package dev.sievesync.job.engine.postgres.wal;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.postgres.PostgresInheritance;
import dev.sievesync.job.engine.source.LogScope;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.job.engine.source.TableVersion;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The logged tables as the stream has described them. */
final class WalRelations {
  /** A logged table, as the stream sends rows of it under one oid. */
  static final class Sent {
    final int table;
    private @Nullable RelationMessage message;

    /** Null until the first change after a Relation message. */
    private @Nullable Relation relation;

    private Sent(int table) {
      this.table = table;
    }

    boolean isNewlyDescribed() {
      return relation == null;
    }

    /** The table's form in the scope's transaction. */
    Relation relation(LogScope scope) {
      Optional<TableVersion> version = scope.version(table);
      if (relation == null || !relation.version().equals(version)) {
        relation = Relation.of(table, scope.tables().get(table), version, requireNonNull(message));
      }
      return relation;
    }
  }

  private final Map<Integer, List<Sent>> byOid = new HashMap<>();

  WalRelations(List<LoggedTable> tables) {
    for (int i = 0; i < tables.size(); i++) {
      for (long oid : PostgresInheritance.oids(tables.get(i).schema())) {
        byOid.computeIfAbsent((int) oid, unused -> new ArrayList<>()).add(new Sent(i));
      }
    }
    // Changes are numbered by counting, so a replay must feed the tables in the same order.
    for (List<Sent> sharing : byOid.values()) {
      sharing.sort(Comparator.comparing(sent -> tables.get(sent.table).schema().name().id()));
    }
  }

  /** Takes in a Relation message, whose type byte has been read. */
  void describe(ByteBuffer message) {
    int oid = message.getInt();
    if (byOid.containsKey(oid)) {
      RelationMessage described = RelationMessage.read(oid, message);
      for (Sent sent : sentAs(oid)) {
        sent.message = described;
        sent.relation = null;
      }
    }
  }

  /**
   * The logged tables whose queries return a table's rows: itself, and those that it inherits from.
   * None for a table that the job once had, or one that was dropped and made again.
   */
  List<Sent> sentAs(int oid) {
    return byOid.getOrDefault(oid, List.of());
  }
}
