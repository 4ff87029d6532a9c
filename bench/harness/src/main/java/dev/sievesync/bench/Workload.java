package dev.sievesync.bench;

import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Changes a source in transactions of 35 updates, 10 inserts and 5 deletes, the same on each
 * engine.
 */
final class Workload {
  static final int TRANSACTION_SIZE = 50;

  private static final int INSERTS = 10;
  private static final int DELETES = 5;
  private static final int UPDATES = TRANSACTION_SIZE - INSERTS - DELETES;
  private static final int HOT_KEYS = 1_000;

  /** Where the updates go. */
  enum Keys {
    UNIFORM,
    HOT
  }

  private final Slice slice;
  private final Random random = new Random(1);

  /** The ids that exist, so that every change finds its row. The first are the hot ones. */
  private final List<Integer> live;

  private int nextId;
  private int revision;

  Workload(Slice slice) {
    this.slice = slice;
    nextId = slice.rowsPerTable() + 1;
    live = IntStream.range(1, nextId).boxed().collect(Collectors.toCollection(ArrayList::new));
    Collections.shuffle(live, random);
  }

  void writeBacklog(int changes, Keys keys) throws Exception {
    try (Connection connection = connect()) {
      for (int left = changes / TRANSACTION_SIZE; left > 0; left--) {
        if (left == 10) {
          // A slot can restart only at a checkpoint or the like that its reader has passed.
          slice.server().quiesce();
        }
        commitOne(connection, keys);
      }
    }
  }

  Connection connect() throws SQLException {
    Connection connection = slice.connect();
    connection.setAutoCommit(false);
    return connection;
  }

  /** Returns the id of an inserted row that passes the filter and will never be changed. */
  int commitOne(Connection connection, Keys keys) throws SQLException {
    revision++;
    Set<Integer> updated = new HashSet<>();
    while (updated.size() < UPDATES) {
      int among = keys == Keys.HOT && random.nextInt(10) < 9 ? HOT_KEYS : live.size();
      updated.add(live.get(random.nextInt(among)));
    }
    List<Integer> deleted = new ArrayList<>();
    while (deleted.size() < DELETES) {
      Collections.swap(live, random.nextInt(HOT_KEYS, live.size()), live.size() - 1);
      deleted.add(live.remove(live.size() - 1));
    }
    int first = nextId;
    nextId += INSERTS;
    int marker =
        IntStream.range(first, nextId)
            .filter(id -> Orders.score(id) < slice.percent())
            .findFirst()
            .orElseThrow();
    IntStream.range(first, nextId).filter(id -> id != marker).forEach(live::add);

    Server server = slice.server();
    int changed =
        Sql.update(connection, Orders.update(server, join(updated), revision))
            + Sql.update(
                connection, "DELETE FROM " + Orders.TABLE + " WHERE id IN (" + join(deleted) + ")")
            + Sql.update(
                connection,
                "INSERT INTO "
                    + Orders.TABLE
                    + " "
                    + Orders.generate(server, first, INSERTS, revision));
    if (changed != TRANSACTION_SIZE) {
      throw new IllegalStateException("A transaction changed " + changed + " rows");
    }
    connection.commit();
    return marker;
  }

  private static String join(Collection<Integer> ids) {
    return ids.stream().map(String::valueOf).collect(Collectors.joining(", "));
  }
}
