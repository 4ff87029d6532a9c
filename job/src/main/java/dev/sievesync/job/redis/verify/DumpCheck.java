package dev.sievesync.job.redis.verify;

import dev.sievesync.job.runtime.report.Difference;
import dev.sievesync.udf.keys.Bulk;
import dev.sievesync.udf.keys.Command;
import java.io.IOException;
import java.util.Optional;

/** Compares values of a module's type, which no common command reads, by their serialized form. */
enum DumpCheck implements ValueCheck {
  INSTANCE;

  @Override
  public Command opening(Bulk key) {
    return Command.of("TYPE", key);
  }

  @Override
  public Glance glance(Pair.Replies types) throws IOException {
    return Contents.areSame(types.source(), types.destination())
        ? Glance.UNFINISHED
        : Glance.differing("type", types.source().text(), types.destination().text());
  }

  @Override
  public Optional<Difference.Values> walk(Pair pair) throws IOException {
    try (Pair.Replies dumps = pair.ask(key -> Command.of("DUMP", key))) {
      return Contents.areSame(dumps.source(), dumps.destination())
          ? Optional.empty()
          : Glance.differing(
                  "DUMP",
                  Contents.showIfAny(dumps.source()),
                  Contents.showIfAny(dumps.destination()))
              .difference();
    }
  }
}
