/** The demo, and the throwaway servers that it and the tests run on. */
@NullMarked
package dev.sievesync.job.demo;

import org.jspecify.annotations.NullMarked;
