/** One Flink source that copies key ranges in parallel and then, only then, follows the log. */
@NullMarked
package dev.sievesync.job.source;

import org.jspecify.annotations.NullMarked;
