/** MySQL and MariaDB as a destination: types, DDL and writes. */
@NullMarked
package dev.sievesync.job.engine.mysql.write;

import org.jspecify.annotations.NullMarked;
