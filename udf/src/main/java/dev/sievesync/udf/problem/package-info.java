/** How mistakes and failures reach the user. */
@NullMarked
package dev.sievesync.udf.problem;

import org.jspecify.annotations.NullMarked;
