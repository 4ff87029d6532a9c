package dev.sievesync.job.redis.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.job.redis.client.Reply;
import dev.sievesync.job.runtime.report.Difference;
import dev.sievesync.udf.keys.Bulk;
import dev.sievesync.udf.keys.Command;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;

/** Compares strings, a piece at a time. */
enum StringCheck implements ValueCheck {
  INSTANCE;

  private static final int OPENING_BYTES = 32 << 10;
  private static final int PIECE_BYTES = 256 << 10;
  private static final int SHOWN_BYTES = 100;
  private static final byte[] HYPERLOGLOG = "HYLL".getBytes(UTF_8);
  private static final int COUNT_CACHE_START = 8;
  private static final int COUNT_CACHE_END = 16;

  @Override
  public Command opening(Bulk key) {
    return piece(key, 0, OPENING_BYTES);
  }

  private static Command piece(Bulk key, long from, int length) {
    return Command.of("GETRANGE", key, from, from + length - 1);
  }

  @Override
  public Glance glance(Pair.Replies openings) {
    return compare(openings, 0, OPENING_BYTES);
  }

  @Override
  public Optional<Difference.Values> walk(Pair pair) throws IOException {
    for (long from = 0; ; from += PIECE_BYTES) {
      long start = from;
      Glance glance = compare(pair.ask(key -> piece(key, start, PIECE_BYTES)), from, PIECE_BYTES);
      if (glance.isFinal()) {
        return glance.difference();
      }
    }
  }

  private static Glance compare(Pair.Replies pieces, long from, int asked) {
    byte[] source = meaning(pieces.source(), from);
    byte[] destination = meaning(pieces.destination(), from);
    int at = Arrays.mismatch(source, destination);
    if (at < 0) {
      return source.length < asked ? Glance.SAME : Glance.UNFINISHED;
    }
    int shown = from + at < SHOWN_BYTES ? 0 : at;
    return Glance.differing(
        from + shown == 0 ? "value" : "value from byte " + (from + shown),
        show(source, shown),
        show(destination, shown));
  }

  private static String show(byte[] piece, int from) {
    int to = Math.min(piece.length, from + 2 * SHOWN_BYTES);
    return Contents.show(Arrays.copyOfRange(piece, from, to)) + (to < piece.length ? "..." : "");
  }

  /** Whoever counts a HyperLogLog leaves the count in its header. */
  private static byte[] meaning(Reply piece, long from) {
    byte[] bytes = piece.bulk().bytes();
    if (from == 0
        && bytes.length >= COUNT_CACHE_END
        && Arrays.mismatch(bytes, HYPERLOGLOG) == HYPERLOGLOG.length) {
      bytes = bytes.clone();
      Arrays.fill(bytes, COUNT_CACHE_START, COUNT_CACHE_END, (byte) 0);
    }
    return bytes;
  }
}
