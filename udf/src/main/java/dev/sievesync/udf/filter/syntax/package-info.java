/** Reads a condition as its source would, and refuses what a filter must not contain. */
@NullMarked
package dev.sievesync.udf.filter.syntax;

import org.jspecify.annotations.NullMarked;
