/** A job between relational databases, as the commands see it. */
@NullMarked
package dev.sievesync.job.relational;

import org.jspecify.annotations.NullMarked;
