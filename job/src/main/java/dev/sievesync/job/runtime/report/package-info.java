/** What a job of any kind tells its user: progress, status and the findings of {@code verify}. */
@NullMarked
package dev.sievesync.job.runtime.report;

import org.jspecify.annotations.NullMarked;
