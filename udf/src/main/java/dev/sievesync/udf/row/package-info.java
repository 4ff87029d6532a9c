/** Tables, columns and rows, in a form that does not depend on the engine. */
@NullMarked
package dev.sievesync.udf.row;

import org.jspecify.annotations.NullMarked;
