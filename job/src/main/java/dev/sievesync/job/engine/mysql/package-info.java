/** MySQL and MariaDB as a source and as a destination. */
@NullMarked
package dev.sievesync.job.engine.mysql;

import org.jspecify.annotations.NullMarked;
