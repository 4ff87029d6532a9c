package dev.sievesync.job.redis.verify;

import dev.sievesync.job.runtime.report.Difference;
import dev.sievesync.udf.keys.Bulk;
import dev.sievesync.udf.keys.Command;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares values of one type by meaning, with read commands that each take a bounded part. */
interface ValueCheck {
  /** How many elements the opening reads. Most values have fewer. */
  int OPENING_COUNT = 128;

  /** What the openings of two values show. {@code isFinal} is false if more has to be read. */
  record Glance(boolean isFinal, Optional<Difference.Values> difference) {
    static final Glance SAME = new Glance(true, Optional.empty());
    static final Glance UNFINISHED = new Glance(false, Optional.empty());

    static Glance differing(String part, @Nullable String source, @Nullable String destination) {
      return new Glance(true, Optional.of(new Difference.Values(part, source, destination)));
    }
  }

  /** The first read, which is pipelined with those of other keys. */
  Command opening(Bulk key);

  Glance glance(Pair.Replies openings) throws IOException;

  /** Reads both values up to their first difference. */
  Optional<Difference.Values> walk(Pair pair) throws IOException;

  static ValueCheck of(String type) {
    return switch (type) {
      case "string" -> StringCheck.INSTANCE;
      case "list" -> SequenceCheck.LIST;
      case "zset" -> SequenceCheck.SORTED_SET;
      case "set" -> MembersCheck.SET;
      case "hash" -> MembersCheck.HASH;
      case "stream" -> StreamCheck.INSTANCE;
      default -> DumpCheck.INSTANCE;
    };
  }

  /** How many to ask for next, so that the answer has about a megabyte. */
  static int nextCount(int count, long weight) {
    return (int)
        Math.max(
            1, Math.min(Math.min(4L * count, 1_000), ((long) count << 20) / Math.max(1, weight)));
  }
}
