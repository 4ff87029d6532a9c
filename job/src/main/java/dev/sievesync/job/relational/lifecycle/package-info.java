/** Takes each table through its phases, and plans the job again while it runs. */
@NullMarked
package dev.sievesync.job.relational.lifecycle;

import org.jspecify.annotations.NullMarked;
