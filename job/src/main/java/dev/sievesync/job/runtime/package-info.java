/** Running a job of any kind: the embedded Flink, its state, and submission to a cluster. */
@NullMarked
package dev.sievesync.job.runtime;

import org.jspecify.annotations.NullMarked;
