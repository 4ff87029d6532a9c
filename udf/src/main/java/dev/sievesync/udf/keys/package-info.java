/** Redis commands, the key prefix rules, and the Flink function that applies them. */
@NullMarked
package dev.sievesync.udf.keys;

import org.jspecify.annotations.NullMarked;
