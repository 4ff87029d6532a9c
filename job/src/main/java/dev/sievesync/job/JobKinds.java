package dev.sievesync.job;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.redis.RedisJobs;
import dev.sievesync.job.run.JobKind;
import dev.sievesync.job.tables.TableJobs;

/** The kinds of job that there are. */
public final class JobKinds {
  private JobKinds() {}

  public static JobKind of(JobSpec job) {
    return job.isRedis() ? new RedisJobs() : new TableJobs();
  }
}
