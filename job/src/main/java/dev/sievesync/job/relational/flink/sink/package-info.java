/** The operators that filter logged changes and commit them. */
@NullMarked
package dev.sievesync.job.relational.flink.sink;

import org.jspecify.annotations.NullMarked;
