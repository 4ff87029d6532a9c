package dev.sievesync.job.relational.flink.sink;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.ledger.Reporter;
import dev.sievesync.job.relational.plan.Assignment;
import dev.sievesync.job.relational.plan.Parcels;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.function.FilterFunction;
import dev.sievesync.udf.problem.CannotContinueException;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.StreamFlatMap;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Flink's FlatMap operator, with two things that a function cannot do for itself. */
public final class FilterOperator extends StreamFlatMap<ChangeBatch, ChangeBatch> {
  private static final long serialVersionUID = 1L;

  /** It exists once the plan has come. */
  private transient @Nullable Reporter reporter;

  /** The generation whose copy the saved counts include. State from 0.1.0 does not say. */
  @SuppressWarnings("NullAway.Init") // Set in initializeState.
  private transient ListState<Integer> countedGeneration;

  public FilterOperator(FilterFunction filter) {
    super(filter);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    countedGeneration =
        context
            .getOperatorStateStore()
            .getUnionListState(
                new ListStateDescriptor<>("counted-generation", IntSerializer.INSTANCE));
  }

  private Set<String> copiedAgain(LedgerEntry entry) throws Exception {
    int counted =
        StreamSupport.stream(countedGeneration.get().spliterator(), false)
            .min(Integer::compare)
            .orElse(entry.generation());
    countedGeneration.update(List.of(entry.generation()));
    return entry.routes().keySet().stream()
        .filter(route -> requireNonNull(entry.routes().get(route)).generation() > counted)
        .collect(toSet());
  }

  /** Only an operator can visit the state of every key. */
  private void adopt(Assignment assignment) throws Exception {
    ((FilterFunction) userFunction).use(assignment.flow().routes());
    Set<String> copiedAgain = copiedAgain(assignment.entry());
    getKeyedStateBackend()
        .applyToAllKeys(
            VoidNamespace.INSTANCE,
            VoidNamespaceSerializer.INSTANCE,
            FilterFunction.progressState(),
            (lane, progress) ->
                ((FilterFunction) userFunction).countRestored(progress, copiedAgain));
    TaskInfo task = getRuntimeContext().getTaskInfo();
    reporter =
        assignment
            .flow()
            .reporter(
                Reporter.Kind.FILTER,
                task.getIndexOfThisSubtask() + "/" + task.getNumberOfParallelSubtasks(),
                ((FilterFunction) userFunction)::counts);
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(reporter);
    super.close();
  }

  /** A condition that fails on a row would fail on it again after a restart. */
  @Override
  public void processElement(StreamRecord<ChangeBatch> element) throws Exception {
    if (element.getValue().origin() == ChangeBatch.Origin.PLAN) {
      if (reporter == null) {
        adopt(Parcels.open(element.getValue().plan()));
        output.collect(element);
      }
      return;
    }
    try {
      super.processElement(element);
    } catch (SQLException | CannotContinueException e) {
      throw Failures.forFlink(e);
    }
  }
}
