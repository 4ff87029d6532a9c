package dev.sievesync.job.runtime.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row or Redis key that is not at the destination as it is at the source. Its JSON has these
 * names.
 *
 * @param destination the {@link Tally#destination} that it counts for
 * @param key each part's value by its name, in order; null for NULL
 * @param columns what differs in a row that both sides have
 */
public record Difference(
    String destination, Type type, Map<String, @Nullable String> key, List<Values> columns) {
  private static final int LONGEST_SHOWN_BYTES = 200;

  /** Seen from the destination. */
  public enum Type {
    MISSING,
    EXTRA,
    DIFFERENT
  }

  /** What each side has in one column; null for NULL. */
  public record Values(String column, @Nullable String source, @Nullable String destination) {}

  /** A value as people are shown it: text or hexadecimal, with the length of one that is cut. */
  public static String show(byte[] value, boolean binary) {
    int length = Math.min(value.length, LONGEST_SHOWN_BYTES);
    return (binary
            ? "0x" + HexFormat.of().formatHex(value, 0, length)
            : new String(value, 0, length, UTF_8))
        + (length < value.length ? "... (" + value.length + " bytes)" : "");
  }
}
