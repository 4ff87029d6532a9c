package dev.sievesync.job.config;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sievesync.udf.keys.KeyRules;
import dev.sievesync.udf.keys.Prefixes;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.Problems;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** Reads the {@code keys} section. */
final class KeysReader {
  private KeysReader() {}

  static KeyRules read(JsonNode node, String where, Problems problems) {
    Section keys = new Section(node, where, problems, "migrate", "filter", "mixedCommands");
    List<String> migrate = written(keys, "migrate");
    List<String> filter = written(keys, "filter");
    boolean listsNothing =
        migrate.isEmpty() && (keys.isEmptyList("migrate") || keys.node("migrate").isPresent());
    if (listsNothing && filter.isEmpty()) {
      keys.report("migrate is empty. List the prefixes, or for every key remove it.");
    }
    return new KeyRules(
        prefixes(migrate, where + ".migrate", problems),
        prefixes(filter, where + ".filter", problems),
        keys.choice(
            "mixedCommands",
            List.of(KeyRules.MixedCommands.values()),
            KeyRules.MixedCommands.RECOPY));
  }

  /** A list, or one string with a prefix on each line. Spaces count, as in any key. */
  private static List<String> written(Section keys, String key) {
    List<String> prefixes = new ArrayList<>();
    Optional<JsonNode> value = keys.node(key);
    if (value.isPresent() && value.get().isTextual()) {
      value.get().asText().lines().forEach(prefixes::add);
    } else if (value.isPresent()) {
      value.get().forEach(item -> prefixes.add(item.asText()));
      if (value.get().isObject() || !value.get().valueStream().allMatch(JsonNode::isTextual)) {
        keys.report(key + " must be a list of prefixes. Put one that ends in a colon in quotes.");
        return List.of(value.get().toString());
      }
    }
    prefixes.removeIf(String::isEmpty);
    return prefixes;
  }

  /**
   * Taken literally, a pattern would match no key: nothing would be copied, or nothing left out.
   */
  private static byte[] parse(String where, String prefix) {
    byte[] bytes = Prefixes.parse(where, prefix);
    if (prefix.stripTrailing().endsWith("*")) {
      throw new BadInputException(
          "%s: \"%s\" ends in *, but a prefix is not a pattern. Drop the star, or for keys that have one there write hex:%s."
              .formatted(where, prefix, HexFormat.of().formatHex(bytes)));
    }
    return bytes;
  }

  private static Prefixes prefixes(List<String> written, String where, Problems problems) {
    return new Prefixes(
        written.stream()
            .flatMap(prefix -> problems.attempt(() -> parse(where, prefix)).stream())
            .toList());
  }
}
