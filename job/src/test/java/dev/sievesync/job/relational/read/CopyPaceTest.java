package dev.sievesync.job.relational.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class CopyPaceTest {
  private static final long MILLI = 1_000_000;

  private long now = -7 * MILLI;
  private final List<Long> sleptMillis = new ArrayList<>();

  @Test
  void aLowCapPassesSmallBatchesEvenly() throws InterruptedException {
    CopyPace pace = pace(100);

    pace.await(pace.batchRows());
    now += 30 * MILLI;
    pace.await(pace.batchRows());

    assertThat(pace.batchRows()).isEqualTo(10);
    assertThat(sleptMillis).containsExactly(100L, 70L);
  }

  @Test
  void aPauseEarnsNoBurst() throws InterruptedException {
    CopyPace pace = pace(100);

    now += 60_000 * MILLI;
    for (int i = 0; i < 3; i++) {
      pace.await(10);
    }

    assertThat(sleptMillis).containsExactly(100L, 100L);
  }

  @Test
  void aShareMayBeLessThanARowASecond() throws InterruptedException {
    CopyPace pace = pace(0.25);

    pace.await(pace.batchRows());

    assertThat(sleptMillis).containsExactly(4_000L);
  }

  @Test
  void noCapMeansNoWaitAndFullBatches() throws InterruptedException {
    CopyPace pace = pace(Double.POSITIVE_INFINITY);

    pace.await(1_000_000);

    assertThat(sleptMillis).isEmpty();
    assertThat(pace.batchRows()).isEqualTo(Integer.MAX_VALUE);
  }

  @Test
  void anInterruptEndsTheWait() {
    CopyPace pace = new CopyPace(1, () -> 0, TimeUnit.NANOSECONDS::sleep);

    Thread.currentThread().interrupt();

    assertThatThrownBy(() -> pace.await(5)).isInstanceOf(InterruptedException.class);
  }

  private CopyPace pace(double rowsPerSecond) {
    return new CopyPace(
        rowsPerSecond,
        () -> now,
        nanos -> {
          sleptMillis.add(nanos / MILLI);
          now += nanos;
        });
  }
}
