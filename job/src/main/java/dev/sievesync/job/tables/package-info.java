/** A job between relational databases: its set-up, its Flink graph and its removal. */
@NullMarked
package dev.sievesync.job.tables;

import org.jspecify.annotations.NullMarked;
