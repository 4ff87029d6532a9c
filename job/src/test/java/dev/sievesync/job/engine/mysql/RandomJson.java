package dev.sievesync.job.engine.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** SQL that makes and changes random JSON documents, with every type of scalar that MySQL has. */
final class RandomJson {
  /** Few, so that paths often find something, and of each kind that a path spells differently. */
  private static final List<String> KEYS =
      List.of("a", "b", "ab", "é", "订单", "😀", "a b", "a.b", "q\"\\", "\n", "", "1", "last", "$");

  /** PostgreSQL cannot hold NUL, which has a test of its own. */
  private static final int[] CHARACTERS =
      "az09 '\"\\/?%{}[],:\b\f\n\r\t\u0001\u001f\u007f\u0080é\u2028订\uffff😀"
          .codePoints()
          .toArray();

  private final Random random;

  RandomJson(long seed) {
    random = new Random(seed);
  }

  /** An object or array, or now and then a scalar or SQL's NULL. */
  String document() {
    return random.nextInt(5) > 0
        ? container(3)
        : "JSON_EXTRACT(JSON_ARRAY(%s), '$[%d]')".formatted(scalar(), random.nextInt(5) / 4);
  }

  /** Past 64 KB, offsets are wider and more numbers are stored inside their entries. */
  String largeDocument() {
    String members = members(0, 30);
    String padding = "repeat('é', %d)".formatted(33_000 + random.nextInt(9_000));
    return pick(
        "JSON_OBJECT('pad', %s, %s)".formatted(padding, members),
        "JSON_ARRAY(%s, %s)".formatted(padding, members),
        "JSON_OBJECT('a', JSON_ARRAY(%s, %s), 'b', %s)".formatted(members, padding, container(2)));
  }

  /** An expression over a column that the server can log as a partial update. */
  String change(String column) {
    String changed = column;
    for (int calls = 1 + random.nextInt(3); calls > 0; calls--) {
      changed =
          random.nextInt(3) == 0
              ? "JSON_REMOVE(%s, %s)".formatted(changed, list(1 + random.nextInt(3), this::path))
              : "%s(%s, %s)"
                  .formatted(
                      pick("JSON_SET", "JSON_REPLACE"),
                      changed,
                      list(1 + random.nextInt(4), () -> path() + ", " + value(1)));
    }
    return changed;
  }

  private String path() {
    StringBuilder path = new StringBuilder("$");
    for (int legs = 1 + random.nextInt(4) / 2; legs > 0; legs--) {
      String key = key().replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
      int index = random.nextInt(5);
      path.append(pick(".\"" + key + "\"", ".a", "[" + index + "]", "[last-" + index + "]"));
    }
    return text(path.toString());
  }

  private String value(int depth) {
    return depth > 0 && random.nextInt(3) == 0 ? container(depth - 1) : scalar();
  }

  private String container(int depth) {
    int size = random.nextInt(8);
    return random.nextBoolean()
        ? "JSON_OBJECT(" + members(depth, size) + ")"
        : "JSON_ARRAY(" + list(size, () -> value(depth)) + ")";
  }

  private String members(int depth, int size) {
    return list(size, () -> text(random.nextInt(4) == 0 ? string(6) : key()) + ", " + value(depth));
  }

  private String key() {
    return KEYS.get(random.nextInt(KEYS.size()));
  }

  String scalar() {
    return switch (random.nextInt(12)) {
      case 0 -> pick("TRUE", "FALSE", "NULL", "CAST('null' AS JSON)");
      case 1 -> Long.toString(nearPowerOfTwo());
      case 2 -> "CAST(" + Long.toUnsignedString(nearPowerOfTwo()) + " AS UNSIGNED)";
      case 3, 4 -> doubleLiteral();
      case 5, 6 -> decimal();
      case 7 -> "DATE '" + date() + "'";
      case 8 -> "TIMESTAMP '%s %s'".formatted(date(), clock(24));
      case 9 -> "TIME '%s%s'".formatted(pick("", "-"), clock(pick(1, 24, 838)));
      case 10 -> {
        byte[] bytes = new byte[pick(0, 1, 2, 57, 58, 200)];
        random.nextBytes(bytes);
        String hex = HexFormat.of().formatHex(bytes);
        yield pick("X'" + hex + "'", "CAST(X'" + hex + "' AS BINARY)", "b'101'");
      }
      default -> text(string(pick(3, 20, 200)));
    };
  }

  private long nearPowerOfTwo() {
    long number = (1L << pick(0, 7, 15, 16, 31, 32, 53, 63)) + random.nextInt(3) - 1;
    return pick(number, -number, random.nextLong() >> random.nextInt(64));
  }

  String doubleLiteral() {
    double number =
        pick(
            Double.longBitsToDouble(random.nextLong() >>> 1),
            Double.longBitsToDouble(random.nextInt(30)),
            Math.scalb(1.0, random.nextInt(2098) - 1074),
            random.nextDouble() * Math.pow(10, random.nextInt(40) - 20),
            Double.parseDouble(
                random.nextInt(pick(10, 1_000_000)) + "e" + (random.nextInt(60) - 30)));
    String text = Double.toString(Double.isFinite(number) ? number : Double.MAX_VALUE);
    return pick("", "-") + (text.contains("E") ? text : text + "e0");
  }

  private String decimal() {
    int scale = pick(0, 1, 2, 9, 30);
    BigInteger digits = new BigInteger(pick(0, 4, 14, 64, 200), random);
    return "CAST('%s%s' AS DECIMAL(65, %d))"
        .formatted(
            pick("", "-"),
            new BigDecimal(digits.multiply(pick(BigInteger.ONE, BigInteger.TEN)), scale)
                .toPlainString(),
            scale);
  }

  private String date() {
    return "%04d-%02d-%02d"
        .formatted(pick(1, 999, 1970, 2024, 9999), 1 + random.nextInt(12), 1 + random.nextInt(28));
  }

  private String clock(int hours) {
    return "%02d:%02d:%02d%s"
        .formatted(
            random.nextInt(hours),
            random.nextInt(60),
            random.nextInt(60),
            pick("", ".5", ".000001", ".999999"));
  }

  private String string(int longest) {
    return random
        .ints(random.nextInt(longest), 0, CHARACTERS.length)
        .mapToObj(i -> Character.toString(CHARACTERS[i]))
        .collect(joining());
  }

  private static String text(String text) {
    return "_utf8mb4 X'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
  }

  static String list(int size, Supplier<String> item) {
    return Stream.generate(item).limit(size).collect(joining(", "));
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
