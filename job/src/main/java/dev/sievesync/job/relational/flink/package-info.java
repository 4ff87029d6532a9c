/** The Flink graph of a flow. */
@NullMarked
package dev.sievesync.job.relational.flink;

import org.jspecify.annotations.NullMarked;
