/** What flows through the job, and how it is serialized. */
@NullMarked
package dev.sievesync.udf.change;

import org.jspecify.annotations.NullMarked;
