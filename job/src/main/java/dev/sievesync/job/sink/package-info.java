/** The JDBC sink: bulk loads at once, and logged changes when their checkpoint completes. */
@NullMarked
package dev.sievesync.job.sink;

import org.jspecify.annotations.NullMarked;
