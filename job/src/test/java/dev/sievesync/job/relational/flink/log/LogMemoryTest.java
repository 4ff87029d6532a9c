package dev.sievesync.job.relational.flink.log;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogMemoryTest {
  @ParameterizedTest
  @CsvSource({
    "512, true, 1, 64, 8",
    "512, false, 1, 32, 8",
    "512, true, 4, 16, 2",
    "65536, true, 1, 128, 16"
  })
  void aLogGetsItsShareOfTheHeapInMegabytes(
      long heap, boolean embedded, int flows, long uncheckpointed, long held) {
    assertThat(LogMemory.of(heap << 20, embedded).dividedAmong(flows))
        .isEqualTo(new LogMemory(uncheckpointed << 20, held << 20));
  }
}
