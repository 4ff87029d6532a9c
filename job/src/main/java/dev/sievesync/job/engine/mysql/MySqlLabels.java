package dev.sievesync.job.engine.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.support.Batches;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.StoredText;
import dev.sievesync.udf.row.TableName;
import java.io.ByteArrayOutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The true labels of an enum or set in a legacy character set. The catalog shows labels in utf8mb3,
 * which loses some. A type with such a label is declared with all its labels in hexadecimal.
 */
public final class MySqlLabels {
  private static final Pattern HEX_LABEL = Pattern.compile("x'(\\p{XDigit}*)'");
  private static final Pattern HEX_DECLARATION = Pattern.compile("(enum|set)\\(x'");
  private static final int MOST_LABELS_IN_A_QUERY = 500;

  /** As in {@code MySqlJudge}, the recursion pours numbers into a column of the very same type. */
  private static final String LABELS =
      """
      WITH RECURSIVE sievesync_labels AS (
        SELECT CAST(-1 AS SIGNED) n, label
        FROM (SELECT 1) one LEFT JOIN (SELECT %s label FROM %s.%s LIMIT 0) types ON TRUE
        UNION ALL SELECT numbers.* FROM sievesync_labels earlier JOIN (%s) numbers ON earlier.n < 0)
      SELECT HEX(label), %s FROM sievesync_labels WHERE n >= 0 ORDER BY n
      """;

  /** {@code text} is the label's literal where it is {@link StoredText}. */
  private record Label(String literal, String text) {}

  private MySqlLabels() {}

  /** The column with its true labels, if they are not the catalog's. */
  static Column corrected(Connection connection, TableName table, Column column)
      throws SQLException {
    ColumnType type = column.type();
    if (type.labels().isEmpty()
        || !StoredText.mayOccurIn(type)
        || type.charset().matches("ucs2|utf32")
        || isPlain(type)) {
      return column;
    }
    List<Label> labels;
    try {
      labels = ask(connection, table, column);
    } catch (SQLException e) {
      // The table is gone or may not be read, which its caller finds out; or this is MySQL 5.7.
      if (Failures.stateOf(e).startsWith("42")) {
        return column;
      }
      throw e;
    }
    List<String> texts = labels.stream().map(Label::text).toList();
    if (texts.equals(type.labels())) {
      return column;
    }
    return new Column(
        column.name(),
        new ColumnType(
            type.kind(),
            type.name(),
            labels.stream().map(Label::literal).collect(joining(",", type.name() + "(", ")")),
            type.size(),
            type.scale(),
            type.unsigned(),
            type.charset(),
            type.collation(),
            texts),
        column.nullable());
  }

  /** Oracle MySQL shows some binary labels as hexadecimal literals, and drops zeros from them. */
  private static boolean isPlain(ColumnType type) {
    return type.labels().stream().allMatch(label -> label.matches("[\\w ]*"))
        && !type.declaration().matches("(?s).*[(,]x'.*");
  }

  private static List<Label> ask(Connection connection, TableName table, Column column)
      throws SQLException {
    ColumnType type = column.type();
    List<String> numbers =
        IntStream.range(0, type.labels().size())
            .mapToObj(
                i ->
                    "SELECT %d n, %s v"
                        .formatted(
                            i, Long.toUnsignedString(type.kind() == Kind.SET ? 1L << i : i + 1)))
            .toList();
    List<Label> labels = new ArrayList<>();
    for (List<String> batch : Batches.of(numbers, MOST_LABELS_IN_A_QUERY)) {
      labels.addAll(
          Sql.list(
              connection,
              LABELS.formatted(
                  MySqlDatabase.quoted(column.name()),
                  MySqlDatabase.quoted(table.namespace()),
                  MySqlDatabase.quoted(table.name()),
                  String.join(" UNION ALL ", batch),
                  MySqlCharsets.select("label", type)),
              row -> {
                String literal = "x'" + row.getString(1) + "'";
                byte[] text = MySqlCharsets.read(row.getBytes(2), type);
                return new Label(
                    literal,
                    StoredText.isEncoded(type.kind(), text) ? literal : new String(text, UTF_8));
              }));
    }
    return labels;
  }

  /** Each label in the column's character set; none if the catalog's labels are the true ones. */
  public static List<byte[]> stored(ColumnType type) {
    return HEX_DECLARATION.matcher(type.declaration()).lookingAt()
        ? HEX_LABEL
            .matcher(type.declaration())
            .results()
            .map(label -> HexFormat.of().parseHex(label.group(1)))
            .toList()
        : List.of();
  }

  /** The value that the binlog gives as an enum's number, from 1, or as a set's bits. */
  public static byte[] valueOf(Kind kind, List<byte[]> stored, long number) {
    if (kind == Kind.ENUM) {
      return number == 0 ? new byte[0] : stored.get((int) number - 1);
    }
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    for (int member : BitSet.valueOf(new long[] {number}).stream().toArray()) {
      if (joined.size() > 0) {
        joined.write(',');
      }
      joined.writeBytes(stored.get(member));
    }
    return joined.toByteArray();
  }
}
