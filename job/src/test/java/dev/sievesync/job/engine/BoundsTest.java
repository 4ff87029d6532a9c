package dev.sievesync.job.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.udf.row.Bounds;
import dev.sievesync.udf.row.Kind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BoundsTest {
  private static final Bounds YEAR =
      new Bounds(0, Kind.INSTANT, "2020-01-01 00:00:00.000000+00", "2021-01-01 00:00:00.000000+00");

  @ParameterizedTest
  @CsvSource({
    "2020-01-01 00:00:00+00, false, true",
    "2019-12-31 20:30:00-03:30, false, true",
    "2020-01-01 05:53:27.9+05:53:28, true, false",
    "2020-12-31 23:59:59.999999+00, false, true",
    "2021-01-01 00:00:00+00, false, false",
    "2020-06-01 00:00:00+00 BC, true, false",
    "0000-00-00 00:00:00, true, false",
    "20200-06-01 00:00:00+00, false, false",
    "-infinity, true, false",
    "infinity, false, false"
  })
  void momentsAreOrderedAsTheServersOrderThem(String value, boolean before, boolean within) {
    assertThat(YEAR.contains(value)).isEqualTo(within);
    assertThat(YEAR.startingAt(null).contains(value)).isEqualTo(before || within);
  }
}
