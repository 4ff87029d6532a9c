/** The checks of both servers, and the immutable plan. */
@NullMarked
package dev.sievesync.job.relational.plan;

import org.jspecify.annotations.NullMarked;
