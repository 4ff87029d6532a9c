/** {@code verify} for tables: scan both sides, tell lag from difference, and repair. */
@NullMarked
package dev.sievesync.job.relational.verify;

import org.jspecify.annotations.NullMarked;
