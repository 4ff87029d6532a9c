/** What an engine provides to be written to. */
@NullMarked
package dev.sievesync.job.engine.destination;

import org.jspecify.annotations.NullMarked;
