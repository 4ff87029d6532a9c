package dev.sievesync.job.config;

import dev.sievesync.udf.objects.DatabaseRule;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A job file, read and checked as far as that needs no server.
 *
 * @param stateDir a Flink file system URI
 * @param localDir where this machine keeps the job's log
 */
public record JobSpec(
    String name,
    Endpoint source,
    Endpoint destination,
    List<DatabaseRule> objects,
    Mode mode,
    Existing existing,
    int parallelism,
    String stateDir,
    Path localDir,
    Map<String, String> flink) {}
