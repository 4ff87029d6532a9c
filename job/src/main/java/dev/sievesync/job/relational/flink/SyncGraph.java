package dev.sievesync.job.relational.flink;

import dev.sievesync.job.relational.flink.log.PlanKeeper;
import dev.sievesync.job.relational.flink.log.SyncSource;
import dev.sievesync.job.relational.flink.sink.FilterOperator;
import dev.sievesync.job.relational.flink.sink.JdbcChangeSink;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.change.ChangeBatchType;
import dev.sievesync.udf.function.FilterFunction;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.function.SerializableSupplier;

/** The Flink job: for each flow, source, then filter by lane, then sink. */
public final class SyncGraph {
  private SyncGraph() {}

  /** The uids are part of the saved format. */
  public static void add(
      StreamExecutionEnvironment environment, Flow flow, SerializableSupplier<PlanKeeper> keepers) {
    ChangeBatchType type = new ChangeBatchType();
    String of = flow.sourceCatalog().isEmpty() ? "" : " of " + flow.sourceCatalog();
    environment
        .fromSource(
            new SyncSource(flow.mode(), keepers),
            WatermarkStrategy.noWatermarks(),
            "copy and log" + of,
            type)
        .uid(flow.name() + "-source")
        .keyBy(Lanes::keyOf, Types.INT)
        .transform("filter", type, new FilterOperator(new FilterFunction()))
        .uid(flow.name() + "-filter")
        .setMaxParallelism(ChangeBatch.LANES)
        .transform("destination", Types.VOID, new JdbcChangeSink())
        .uid(flow.name() + "-sink")
        .setMaxParallelism(ChangeBatch.LANES);
  }
}
