package dev.sievesync.job.runtime;

import static org.apache.flink.configuration.CheckpointingOptions.CHECKPOINTING_INTERVAL;
import static org.apache.flink.configuration.CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlinkOptionsTest {
  @TempDir Path home;

  @ParameterizedTest
  @ValueSource(strings = {"", "flink: {execution.checkpointing.interval: 100 ms}"})
  void thePauseBetweenCheckpointsDoesNotStretchTheInterval(String setting) throws Exception {
    Configuration options = FlinkOptions.of(ServerlessJob.in(home, setting), Map.of());

    assertThat(options.get(MIN_PAUSE_BETWEEN_CHECKPOINTS))
        .isLessThan(options.get(CHECKPOINTING_INTERVAL));
  }
}
