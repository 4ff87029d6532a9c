package dev.sievesync.job;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.redis.RedisJobs;
import dev.sievesync.job.relational.TableJobs;
import dev.sievesync.job.runtime.JobKind;

/** The kinds of job that there are. */
public final class JobKinds {
  private JobKinds() {}

  public static JobKind of(JobSpec job) {
    return job.isRedis() ? new RedisJobs() : new TableJobs();
  }
}
