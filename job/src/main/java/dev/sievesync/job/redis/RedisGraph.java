package dev.sievesync.job.redis;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.redis.plan.RedisPlan;
import dev.sievesync.job.redis.sink.RedisSink;
import dev.sievesync.job.redis.source.ReplicationSource;
import dev.sievesync.udf.change.CodecType;
import dev.sievesync.udf.keys.KeyBatch;
import dev.sievesync.udf.keys.KeyBatchCodec;
import dev.sievesync.udf.keys.KeyFilterFunction;
import dev.sievesync.udf.problem.CannotContinueException;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.StreamFlatMap;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * The Flink job: source, prefix rules, sink. Redis has one order of commands and one thread to
 * apply them, so each operator has one instance, and they are chained to spare serializing.
 */
final class RedisGraph {
  private RedisGraph() {}

  /** The uids are part of the saved format. */
  static void define(
      StreamExecutionEnvironment environment, RedisPlan plan, ReplicationSource source) {
    CodecType<KeyBatch> type = new CodecType<>(KeyBatch.class, new KeyBatchCodec());
    DataStream<KeyBatch> read =
        environment
            .fromSource(source, WatermarkStrategy.noWatermarks(), "snapshot, then commands", type)
            .uid("redis-source")
            .setParallelism(1);
    DataStreamUtils.reinterpretAsKeyedStream(read, batch -> 0, Types.INT)
        .transform("key prefixes", type, new FilterOperator(new KeyFilterFunction(plan.router())))
        .uid("redis-filter")
        .setParallelism(1)
        .sinkTo(new RedisSink(plan))
        .name("destination")
        .uid("redis-sink")
        .setParallelism(1);
  }

  /** A command that the rules cannot route would fail again after a restart. */
  private static final class FilterOperator extends StreamFlatMap<KeyBatch, KeyBatch> {
    private static final long serialVersionUID = 1L;

    FilterOperator(KeyFilterFunction filter) {
      super(filter);
    }

    @Override
    public void processElement(StreamRecord<KeyBatch> element) throws Exception {
      try {
        super.processElement(element);
      } catch (CannotContinueException e) {
        throw Failures.forFlink(e);
      }
    }
  }
}
