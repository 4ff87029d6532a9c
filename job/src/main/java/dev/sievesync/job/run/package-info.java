/** Running any kind of job on an embedded Flink, and resuming it. */
@NullMarked
package dev.sievesync.job.run;

import org.jspecify.annotations.NullMarked;
