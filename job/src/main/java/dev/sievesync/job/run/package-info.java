/** Setting a job up, running it on Flink, and removing it. */
@NullMarked
package dev.sievesync.job.run;

import org.jspecify.annotations.NullMarked;
