/** The Flink functions that apply the rules to rows. */
@NullMarked
package dev.sievesync.udf.function;

import org.jspecify.annotations.NullMarked;
