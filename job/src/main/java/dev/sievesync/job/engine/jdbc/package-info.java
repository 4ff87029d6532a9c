/** What sources and destinations share: sessions, catalogs, statements and their failures. */
@NullMarked
package dev.sievesync.job.engine.jdbc;

import org.jspecify.annotations.NullMarked;
