package dev.sievesync.job.redis;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.redis.client.RedisFailures;
import dev.sievesync.job.redis.ledger.Bookmark;
import dev.sievesync.job.redis.ledger.LedgerKeys;
import dev.sievesync.job.redis.ledger.RedisLock;
import dev.sievesync.job.redis.ledger.Standing;
import dev.sievesync.job.runtime.report.JobStatus;
import dev.sievesync.udf.keys.StreamPosition;
import java.util.List;
import java.util.Optional;

/** Reads a Redis job's status from its bookmark. Its counts are only among Flink's metrics. */
final class RedisStatus {
  private RedisStatus() {}

  static JobStatus read(JobSpec job) {
    LedgerKeys keys = new LedgerKeys(job.name());
    record Found(boolean running, Optional<Standing> standing) {}
    Found found =
        RedisFailures.ask(
            job.destination(),
            destination ->
                new Found(
                    RedisLock.holders(destination, keys) > 0, Standing.read(destination, keys)));
    if (found.standing().isEmpty()) {
      return new JobStatus(
          job.name(),
          found.running() ? JobStatus.State.RUNNING : JobStatus.State.NOT_STARTED,
          null,
          null,
          List.of());
    }
    Bookmark bookmark = found.standing().get().bookmark();
    StreamPosition position = bookmark.position();
    JobStatus.Phase phase =
        !found.standing().get().hasAllKeys()
            ? JobStatus.Phase.COPYING
            : job.mode().follows() ? JobStatus.Phase.FOLLOWING : JobStatus.Phase.DONE;
    return new JobStatus(
        job.name(),
        found.running()
            ? JobStatus.State.RUNNING
            : phase == JobStatus.Phase.DONE ? JobStatus.State.DONE : JobStatus.State.STOPPED,
        null,
        position != null && job.mode().follows()
            ? bytesBehind(job, position, bookmark.settled())
            : null,
        List.of(new JobStatus.Table("keys", "keys", phase, null, null, null, null, null)));
  }

  private static long bytesBehind(JobSpec job, StreamPosition position, long settled) {
    return RedisFailures.ask(
        job.source(), source -> Math.max(0, source.offsetIn(position.replicationId()) - settled));
  }
}
