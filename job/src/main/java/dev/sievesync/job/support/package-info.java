/** Small tools that know nothing of databases or jobs. */
@NullMarked
package dev.sievesync.job.support;

import org.jspecify.annotations.NullMarked;
