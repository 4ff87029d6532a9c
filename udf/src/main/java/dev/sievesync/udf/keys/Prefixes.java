package dev.sievesync.udf.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.udf.problem.BadInputException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** A set of key prefixes. A match walks a trie, so it costs the same however many there are. */
public final class Prefixes implements Serializable {
  public static final Prefixes NONE = new Prefixes(List.of());
  static final String HEX = "hex:";
  private static final long serialVersionUID = 1L;

  private final List<byte[]> prefixes;
  private final transient Node root = new Node();

  public Prefixes(List<byte[]> prefixes) {
    this.prefixes = List.copyOf(prefixes);
    for (byte[] prefix : prefixes) {
      Node node = root;
      for (byte next : prefix) {
        node = node.childOrNew(next);
      }
      node.endsPrefix = true;
    }
  }

  /** The bytes that a prefix stands for in a job file. */
  public static byte[] parse(String where, String prefix) {
    if (!prefix.startsWith(HEX)) {
      return prefix.getBytes(UTF_8);
    }
    String digits = prefix.substring(HEX.length());
    if (digits.isEmpty()
        || digits.length() % 2 != 0
        || !digits.chars().allMatch(HexFormat::isHexDigit)) {
      throw new BadInputException(
          "%s: \"%s\" is not valid hex. After hex: write two digits of 0-9 and a-f for each byte, such as hex:aeac."
              .formatted(where, prefix));
    }
    return HexFormat.of().parseHex(digits);
  }

  public boolean isEmpty() {
    return prefixes.isEmpty();
  }

  public boolean matches(byte[] key) {
    Node node = root;
    for (int i = 0; i < key.length && !node.endsPrefix; i++) {
      int child = Arrays.binarySearch(node.labels, key[i]);
      if (child < 0) {
        return false;
      }
      node = node.children.get(child);
    }
    return node.endsPrefix;
  }

  /** Each prefix once and in order, as it is written in a job file. */
  public List<String> formatted() {
    return prefixes.stream().map(Key::format).distinct().sorted().toList();
  }

  List<byte[]> all() {
    return prefixes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Prefixes that && formatted().equals(that.formatted());
  }

  @Override
  public int hashCode() {
    return formatted().hashCode();
  }

  /** The trie is built again, since serializing it would recurse as deep as the longest prefix. */
  private Object readResolve() {
    return new Prefixes(prefixes);
  }

  private static final class Node {
    private byte[] labels = {};
    private final List<Node> children = new ArrayList<>();
    private boolean endsPrefix;

    Node childOrNew(byte label) {
      int index = Arrays.binarySearch(labels, label);
      if (index < 0) {
        index = -index - 1;
        labels = ArrayUtils.insert(index, labels, label);
        children.add(index, new Node());
      }
      return children.get(index);
    }
  }
}
