/**
 * From a job file and two servers to an immutable plan, or to every problem that stands in its way.
 */
@NullMarked
package dev.sievesync.job.plan;

import org.jspecify.annotations.NullMarked;
