/** What the job needs from a database engine. Each engine is one package below this one. */
@NullMarked
package dev.sievesync.job.engine;

import org.jspecify.annotations.NullMarked;
