/** The job file and the objects file. */
@NullMarked
package dev.sievesync.job.config;

import org.jspecify.annotations.NullMarked;
