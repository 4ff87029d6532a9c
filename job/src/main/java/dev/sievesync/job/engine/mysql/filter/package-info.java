/** Filter conditions, as MySQL and MariaDB understand them. */
@NullMarked
package dev.sievesync.job.engine.mysql.filter;

import org.jspecify.annotations.NullMarked;
