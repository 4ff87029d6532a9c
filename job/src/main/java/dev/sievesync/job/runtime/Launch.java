package dev.sievesync.job.runtime;

import dev.sievesync.udf.function.MetricNames;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * What Flink is to run.
 *
 * @param incarnation names the folder of saved state
 * @param items what the job copies, in the plural, for people
 * @param logReaders how many operators publish {@link MetricNames#CAUGHT_UP}
 */
public record Launch(
    String incarnation, String items, int logReaders, Consumer<StreamExecutionEnvironment> graph) {}
