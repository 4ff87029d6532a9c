package dev.sievesync.job.runtime;

import java.util.List;
import java.util.Set;

/**
 * What tells a job from another of the same name, besides its destination's address.
 *
 * @param catalogs those of the destination that its objects name
 * @param incarnations those that its bookkeeping names; empty if the destination has none
 */
public record JobIdentity(List<String> catalogs, Set<String> incarnations) {}
