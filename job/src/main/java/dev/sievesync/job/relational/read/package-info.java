/** Reading a source table by queries. */
@NullMarked
package dev.sievesync.job.relational.read;

import org.jspecify.annotations.NullMarked;
