package dev.sievesync.job.engine.postgres.wal;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.postgres.PostgresInheritance;
import dev.sievesync.job.engine.source.LogScope;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.job.engine.source.TableVersion;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The logged tables as the stream has described them. */
final class WalRelations {
  /** What the stream sends under one oid. */
  static final class Sent {
    /**
     * The logged tables whose queries return its rows: itself, and those that it inherits from.
     * None for a table that the job once had, or one that was dropped and made again.
     */
    final int[] tableIndexes;

    /** For each of those. It is null until the first change after a Relation message. */
    private final @Nullable Relation[] relations;

    private @Nullable RelationMessage message;

    private Sent(int... tableIndexes) {
      this.tableIndexes = tableIndexes;
      this.relations = new Relation[tableIndexes.length];
    }

    /** {@code at} is a place in {@link #tableIndexes}, here and below. */
    boolean isNewlyDescribed(int at) {
      return relations[at] == null;
    }

    /** A logged table as the stream sends it in the scope's transaction. */
    Relation relation(int at, LogScope scope) {
      int table = tableIndexes[at];
      Optional<TableVersion> version = scope.version(table);
      Relation known = relations[at];
      if (known == null || !known.version().equals(version)) {
        known = Relation.of(table, scope.tables().get(table), version, requireNonNull(message));
        relations[at] = known;
      }
      return known;
    }
  }

  private static final Sent UNLOGGED = new Sent();

  private final Map<Integer, Sent> byOid = new HashMap<>();

  WalRelations(List<LoggedTable> tables) {
    Map<Integer, List<Integer>> tableIndexes = new HashMap<>();
    for (int i = 0; i < tables.size(); i++) {
      for (long oid : PostgresInheritance.oids(tables.get(i).schema())) {
        tableIndexes.computeIfAbsent((int) oid, unused -> new ArrayList<>()).add(i);
      }
    }
    tableIndexes.forEach(
        (oid, indexes) -> {
          // Changes are numbered by counting, so a replay must feed the tables in the same order.
          indexes.sort(Comparator.comparing(index -> tables.get(index).schema().name().id()));
          byOid.put(oid, new Sent(indexes.stream().mapToInt(Integer::intValue).toArray()));
        });
  }

  /** Takes in a Relation message, whose type byte has been read. */
  void describe(ByteBuffer message) {
    int oid = message.getInt();
    Sent sent = byOid.get(oid);
    if (sent != null) {
      sent.message = RelationMessage.read(oid, message);
      Arrays.fill(sent.relations, null);
    }
  }

  Sent sentAs(int oid) {
    return byOid.getOrDefault(oid, UNLOGGED);
  }
}
