/** The commands, and what they print. */
@NullMarked
package dev.sievesync.job.cli;

import org.jspecify.annotations.NullMarked;
