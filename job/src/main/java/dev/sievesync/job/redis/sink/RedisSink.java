package dev.sievesync.job.redis.sink;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.redis.client.RedisFailures;
import dev.sievesync.job.redis.plan.RedisPlan;
import dev.sievesync.udf.keys.KeyBatch;
import java.io.IOException;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/**
 * Writes to Redis exactly once. Each transaction also moves the bookmark, and runs only if the
 * bookmark is still the one that this writer left, so neither a restart nor a stale writer can
 * repeat a command.
 */
public final class RedisSink implements Sink<KeyBatch> {
  private static final long serialVersionUID = 1L;

  private final RedisPlan plan;

  public RedisSink(RedisPlan plan) {
    this.plan = plan;
  }

  @Override
  public SinkWriter<KeyBatch> createWriter(WriterInitContext context) {
    try {
      return new RedisWriter(plan, context.metricGroup(), context.getProcessingTimeService());
    } catch (IOException | RuntimeException e) {
      throw Failures.forFlink(RedisFailures.classify(e));
    }
  }
}
