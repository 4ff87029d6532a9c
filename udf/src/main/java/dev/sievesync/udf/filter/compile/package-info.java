/** Turns a condition into Java, if Java can give exactly the source's answers. */
@NullMarked
package dev.sievesync.udf.filter.compile;

import org.jspecify.annotations.NullMarked;
