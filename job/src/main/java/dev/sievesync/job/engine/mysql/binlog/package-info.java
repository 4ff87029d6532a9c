/** Reading the binlog, and matching snapshots with it. */
@NullMarked
package dev.sievesync.job.engine.mysql.binlog;

import org.jspecify.annotations.NullMarked;
