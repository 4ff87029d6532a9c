/** SynchronizationObjects: which tables and columns are taken, and what they are called. */
@NullMarked
package dev.sievesync.udf.objects;

import org.jspecify.annotations.NullMarked;
