package dev.sievesync.bench;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A figure of sievesync's beside its target. */
record Verdict(double figure, String text, String target, boolean met) {
  /** Empty for a series that has no target, or lacks what it is compared with. */
  static Optional<Verdict> of(Series series, List<Series> all) {
    if (series.first().entrant() != Entrant.SIEVESYNC) {
      return Optional.empty();
    }
    Scenario scenario = series.first().scenario();
    double value = series.median(Result::value);
    double target = scenario.target;
    // A latency has a note only if the load fell short, and then it proves nothing.
    boolean fullLoad = series.runs().stream().allMatch(run -> run.note().isEmpty());
    return switch (scenario) {
      case COPY, SPARSE, UNIFORM, HOT ->
          series
              .beside(all, scenario, Entrant.FLINK)
              .map(peer -> peer.ratioTo(series))
              .map(
                  ratio ->
                      of(ratio, "× as fast as Flink SQL", "at least %s×", target, ratio >= target));
      case TENFOLD, TABLES, VERIFY ->
          series
              .beside(all, Scenario.COPY, Entrant.SIEVESYNC)
              .map(copy -> value / copy.median(Result::value))
              .map(ratio -> of(ratio, "× the copy's time", "at most %s×", target, ratio <= target));
      case LATENCY ->
          Optional.of(of(value, " s", "under %s s", target, value < target && fullLoad));
      case NEIGHBOUR, ALTER, CROWD, BURST, TRUNCATE ->
          Optional.of(of(value, " s", "at most %s s", target, value <= target));
      case IDLE -> Optional.of(of(value, "%", "under %s%%", target, value < target));
    };
  }

  private static Verdict of(double figure, String unit, String bound, double target, boolean met) {
    return new Verdict(
        figure,
        String.format(Locale.ROOT, "%.2f%s", figure, unit),
        bound.formatted(BigDecimal.valueOf(target).stripTrailingZeros().toPlainString()),
        met);
  }
}
