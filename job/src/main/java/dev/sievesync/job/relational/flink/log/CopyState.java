package dev.sievesync.job.relational.flink.log;

import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.ledger.Phase;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.History;
import dev.sievesync.udf.change.Codec;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.problem.CannotContinueException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * The work that no reader has yet.
 *
 * @param unplanned the routes that are not yet cut into ranges
 * @param log null once a reader has it, and in a job that only copies
 */
public record CopyState(
    String incarnation,
    int generation,
    List<String> unplanned,
    List<SyncSplit.Range> ranges,
    SyncSplit.@Nullable Log log) {

  /** Of a source that has had no plan yet. */
  static final CopyState NONE = new CopyState("", 0, List.of(), List.of(), null);

  /**
   * The work that is left under a plan, which may be a later one than this state was saved under.
   */
  CopyState continuedBy(Flow flow, LedgerEntry entry) throws SQLException {
    if (equals(NONE)) {
      if (flow.mode().follows() && !canReplay(flow, entry)) {
        throw unusable(
            "is missing. Bring back the job's stateDir or savepoint, or " + History.START_OVER);
      }
      return newCopy(
          flow,
          entry,
          flow.mode().follows()
              ? new SyncSplit.Log(entry.start(), 0, Map.of(), entry.generation(), 0)
              : null);
    }
    if (!incarnation.equals(entry.incarnation())) {
      throw unusable(
          "belongs to an earlier job of this name, which was dropped. Start without it.");
    }
    if (generation == entry.generation()) {
      // The copy may have been finished since. A late load would be refused.
      return entry.phase() == Phase.COPYING
          ? this
          : new CopyState(incarnation, generation, List.of(), List.of(), log);
    }
    if (entry.phase() != Phase.COPYING) {
      throw unusable("is from before the job last copied a table. Start from the latest state.");
    }
    return newCopy(flow, entry, log);
  }

  /** Under the first plan, a replay numbers the changes as before, so the marks still hold. */
  private static boolean canReplay(Flow flow, LedgerEntry entry) throws SQLException {
    if (entry.generation() == 1) {
      return true;
    }
    try (Connection connection = flow.destination().connect()) {
      return !flow.ledger(connection).lanes().anyAppliedAfter(flow.name(), 0);
    }
  }

  private static CopyState newCopy(Flow flow, LedgerEntry entry, SyncSplit.@Nullable Log log) {
    List<String> routes =
        flow.routes().stream()
            .filter(route -> entry.isCopying(entry.of(route)))
            // One reader copies all the routes into a table without a key.
            .filter(
                route -> !route.isKeyless() || route.equals(flow.routesInto(route.target()).get(0)))
            .map(Route::id)
            .toList();
    return new CopyState(entry.incarnation(), entry.generation(), routes, List.of(), log);
  }

  private static CannotContinueException unusable(String cause) {
    return new CannotContinueException("The job's saved state " + cause);
  }

  /** The saved form. It embeds splits, so its version rises with theirs. */
  static final class StateCodec extends Codec<CopyState> {
    private static final long serialVersionUID = 1L;
    private static final SyncSplit.SplitCodec SPLITS = new SyncSplit.SplitCodec();

    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public void write(CopyState state, DataOutputView out) throws IOException {
      out.writeUTF(state.incarnation);
      out.writeInt(state.generation);
      out.writeInt(state.unplanned.size());
      for (String route : state.unplanned) {
        out.writeUTF(route);
      }
      out.writeInt(state.ranges.size());
      for (SyncSplit range : state.ranges) {
        SPLITS.write(range, out);
      }
      out.writeBoolean(state.log != null);
      if (state.log != null) {
        SPLITS.write(state.log, out);
      }
    }

    @Override
    public CopyState read(DataInputView in) throws IOException {
      String incarnation = in.readUTF();
      int generation = in.readInt();
      List<String> unplanned = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        unplanned.add(in.readUTF());
      }
      List<SyncSplit.Range> ranges = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        ranges.add((SyncSplit.Range) SPLITS.read(in));
      }
      return new CopyState(
          incarnation,
          generation,
          unplanned,
          ranges,
          in.readBoolean() ? (SyncSplit.Log) SPLITS.read(in) : null);
    }
  }
}
