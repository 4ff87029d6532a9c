/** The registry of engines. Each engine is one package below this one. */
@NullMarked
package dev.sievesync.job.engine;

import org.jspecify.annotations.NullMarked;
