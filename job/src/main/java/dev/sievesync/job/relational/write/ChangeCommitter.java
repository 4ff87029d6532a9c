package dev.sievesync.job.relational.write;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.destination.TransactionlessDatabase;
import dev.sievesync.job.relational.ledger.LaneMarks;
import dev.sievesync.job.relational.ledger.Ledger;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.ledger.ParkedChanges;
import dev.sievesync.job.relational.ledger.Phase;
import dev.sievesync.job.relational.ledger.RouteState;
import dev.sievesync.job.relational.ledger.RouteStates;
import dev.sievesync.job.relational.plan.Assignment;
import dev.sievesync.job.relational.plan.Flow;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.flink.util.ExceptionUtils;

/**
 * Commits one writer's checkpoints, which it must be given in order, and merges its lanes' parked
 * changes. Each route's {@link Phase} says what becomes of its changes. The phase is read under the
 * lanes' locks, in the transaction that raises their marks, so no plan or cache can be out of date.
 */
public final class ChangeCommitter implements AutoCloseable {
  /** Small enough that the next checkpoint does not wait long for a merge. */
  private static final long MERGE_BYTES = 4 << 20;

  /** What {@link #merge} found. */
  public enum Backlog {
    /** It merged some changes, and there may be more. */
    MERGED,
    /** A table is still being copied. */
    NOT_YET,
    NONE
  }

  private final Assignment plan;
  private final Flow flow;
  private final LedgerEntry entry;
  private final DestinationSession session;
  private final KnownCommits known;
  private final BiConsumer<String, Integer> written;

  /** {@code written} is told how many changes to a route a transaction has applied. */
  public ChangeCommitter(Assignment plan, KnownCommits known, BiConsumer<String, Integer> written) {
    this.plan = plan;
    this.flow = plan.flow();
    this.entry = plan.entry();
    this.session = new DestinationSession(flow);
    this.known = known;
    this.written = written;
  }

  /**
   * Call it before the first commit. It suspends every route if the destination has lost commits.
   */
  public void adopt() {
    session.transact(
        connection -> {
          known.reconcile(plan, connection);
          return true;
        });
    known.adopted(entry.generation());
  }

  /** Does the same for a writer that may have nothing to commit. */
  public void checkLedger() {
    if (session.transact(
        connection -> {
          Ledger ledger = flow.ledger(connection);
          return known.isAhead(ledger.lanes().read(entry), ledger.receipts(entry));
        })) {
      adopt();
    }
  }

  public void commit(PendingCommit commit) {
    // Otherwise the table has left the job, or its new copy has these changes.
    List<PendingCommit.Part> parts =
        commit.parts().stream().filter(part -> plan.has(part.route(), part.generation())).toList();
    if (!parts.isEmpty()) {
      transact(connection -> commit(connection, parts));
      known.committed(lanesOf(parts), lastChange(parts));
    }
  }

  private Map<String, Integer> commit(Connection connection, List<PendingCommit.Part> parts)
      throws SQLException {
    Ledger ledger = flow.ledger(connection);
    Set<Integer> lanes = lanesOf(parts);
    Map<Integer, LaneMarks.Mark> marks = ledger.lanes().lock(entry, lanes);
    if (known.isAhead(marks, ledger.receipts(entry))) {
      // Lanes are locked in their order, and this takes more of them.
      connection.rollback();
      known.reconcile(plan, connection);
      connection.commit();
      marks = ledger.lanes().lock(entry, lanes);
    }
    return commit(connection, parts, marks);
  }

  private Map<String, Integer> commit(
      Connection connection, List<PendingCommit.Part> parts, Map<Integer, LaneMarks.Mark> marks)
      throws SQLException {
    Ledger ledger = flow.ledger(connection);
    Set<Integer> lanes = marks.keySet();
    Map<String, List<PendingCommit.Part>> fresh =
        parts.stream()
            .map(part -> part.after(requireNonNull(marks.get(part.lane())).applied()))
            .filter(part -> !part.changes().isEmpty())
            .collect(Collectors.groupingBy(PendingCommit.Part::route));
    List<PendingCommit.Part> applied = new ArrayList<>();
    List<ParkedChanges.Chunk> parked = new ArrayList<>();
    Map<String, RouteState> states = ledger.states(entry).of(fresh.keySet());
    for (Map.Entry<String, RouteState> route : states.entrySet()) {
      String id = route.getKey();
      Phase phase = route.getValue().phase();
      if (phase.changes() == Phase.Changes.PARKED
          || (mayHaveParked(phase) && ledger.parked(entry).hasAny(id, lanes))) {
        parked.addAll(Chunks.of(session.route(id), upgraded(requireNonNull(fresh.get(id)))));
      } else if (phase.changes() != Phase.Changes.DROPPED) {
        applied.addAll(upgraded(requireNonNull(fresh.get(id))));
      }
    }
    Map<String, Integer> counts =
        new ChangeApplier(plan, session, connection).apply(applied, marks, states);
    ledger.parked(entry).add(parked);
    ledger.lanes().advance(entry, lanes, lastChange(parts));
    return counts;
  }

  private static Set<Integer> lanesOf(List<PendingCommit.Part> parts) {
    return parts.stream().map(PendingCommit.Part::lane).collect(Collectors.toSet());
  }

  private static long lastChange(List<PendingCommit.Part> parts) {
    return parts.stream().mapToLong(PendingCommit.Part::lastChange).max().orElse(0);
  }

  private List<PendingCommit.Part> upgraded(List<PendingCommit.Part> parts) {
    return parts.stream()
        .map(
            part ->
                RowUpgrade.of(part, session.route(part.route()), entry.of(part.route()).lineage()))
        .toList();
  }

  /** With no locks, a route can begin to follow while a writer is still parking its changes. */
  private boolean mayHaveParked(Phase phase) {
    return phase.changes() == Phase.Changes.APPLIED_AFTER_PARKED
        || (phase.changes() == Phase.Changes.APPLIED
            && flow.destination() instanceof TransactionlessDatabase);
  }

  /** Applies a few megabytes of the oldest parked changes in these lanes, if any are due. */
  public Backlog merge(Set<Integer> lanes) {
    Backlog found = session.transact(connection -> look(connection, lanes));
    if (found == Backlog.MERGED) {
      transact(connection -> merge(connection, lanes));
    }
    return found;
  }

  private Backlog look(Connection connection, Set<Integer> lanes) throws SQLException {
    Map<String, RouteState> candidates = candidates(connection);
    if (!due(connection, candidates, lanes).isEmpty()) {
      return Backlog.MERGED;
    }
    return candidates.values().stream().anyMatch(route -> route.phase().isUnfinished())
        ? Backlog.NOT_YET
        : Backlog.NONE;
  }

  /** The states of at least those routes that may have parked changes. */
  private Map<String, RouteState> candidates(Connection connection) throws SQLException {
    RouteStates states = flow.ledger(connection).states(entry);
    return mayHaveParked(Phase.FOLLOWING)
        ? states.of(flow.routesById().keySet())
        : states.unsteady();
  }

  private List<ParkedChanges.Span> due(
      Connection connection, Map<String, RouteState> candidates, Set<Integer> lanes)
      throws SQLException {
    return flow.ledger(connection)
        .parked(entry)
        .oldest(
            candidates.entrySet().stream()
                .filter(route -> mayHaveParked(route.getValue().phase()))
                .map(Map.Entry::getKey)
                .toList(),
            lanes,
            MERGE_BYTES / plan.flows());
  }

  private Map<String, Integer> merge(Connection connection, Set<Integer> lanes)
      throws SQLException {
    Ledger ledger = flow.ledger(connection);
    Map<Integer, LaneMarks.Mark> marks = ledger.lanes().lock(entry, lanes);
    Map<String, RouteState> states = candidates(connection);
    List<ParkedChanges.Span> spans = due(connection, states, lanes);
    Compactor compactor = new Compactor(flow);
    for (ParkedChanges.Span span : spans) {
      for (byte[] chunk : ledger.parked(entry).read(span)) {
        upgraded(Chunks.decode(chunk)).forEach(compactor::add);
      }
    }
    Map<String, Integer> counts =
        new ChangeApplier(plan, session, connection).apply(compactor.drain(), marks, states);
    for (ParkedChanges.Span span : spans) {
      ledger.parked(entry).remove(span);
    }
    return counts;
  }

  /** A route that has to be copied again is suspended, and the work repeated without it. */
  private void transact(DestinationSession.Work<Map<String, Integer>> work) {
    Set<String> dropped = null;
    while (true) {
      try {
        session.transact(work).forEach(written);
        return;
      } catch (RuntimeException e) {
        Optional<Truncation.DueException> due =
            ExceptionUtils.findThrowable(e, Truncation.DueException.class);
        if (due.isPresent()) {
          transact(
              connection -> {
                new Truncation(plan, session.route(due.get().route))
                    .run(connection, due.get().sequence);
                return Map.of();
              });
          continue;
        }
        if (DroppedTables.mayExplain(e)) {
          Set<String> gone =
              session.transact(
                  connection -> DroppedTables.suspend(plan, flow.routes(), connection));
          // The first failure is tried again even so, as the table may have been made anew since.
          if (gone.equals(dropped)) {
            throw flow.runs().recordIfFinal(e);
          }
          dropped = gone;
          continue;
        }
        ChangeApplier.RouteOutdatedException outdated =
            ExceptionUtils.findThrowable(e, ChangeApplier.RouteOutdatedException.class)
                .orElseThrow(() -> flow.runs().recordIfFinal(e));
        session.transact(
            connection -> {
              flow.ledger(connection)
                  .states(entry)
                  .suspend(outdated.route, String.valueOf(outdated.getMessage()));
              return outdated;
            });
      }
    }
  }

  @Override
  public void close() {
    session.close();
  }
}
