/** FilterCondition: parsed once, then pushed into the copy and applied to the log. */
@NullMarked
package dev.sievesync.udf.filter;

import org.jspecify.annotations.NullMarked;
