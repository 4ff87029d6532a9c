/** sievesync. {@link dev.sievesync.job.JobKinds} is the way in from a job file. */
@NullMarked
package dev.sievesync.job;

import org.jspecify.annotations.NullMarked;
