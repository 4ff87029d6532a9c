/** What an engine provides to be copied and followed. */
@NullMarked
package dev.sievesync.job.engine.source;

import org.jspecify.annotations.NullMarked;
