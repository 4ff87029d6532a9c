package dev.sievesync.udf.row;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import org.apache.commons.lang3.ArrayUtils;

/**
 * How a logged {@link Row} encodes a JSON document on its way to a filter, if the text leaves out
 * types that the filter can see. MySQL prints a date inside a document as a string, but compares it
 * as a date.
 *
 * <p>Such a value is SQL with which the source puts those types back, between two bytes 0xFF, which
 * no UTF-8 has; and then the text. Only the text goes on from the filter.
 */
public final class TypedJson {
  private static final byte MARK = (byte) 0xFF;

  private TypedJson() {}

  /** The SQL is ASCII. With none, the text is all. */
  public static byte[] encode(String sql, byte[] text) {
    if (sql.isEmpty()) {
      return text;
    }
    byte[] head = (" " + sql + " ").getBytes(US_ASCII);
    head[0] = MARK;
    head[head.length - 1] = MARK;
    return ArrayUtils.addAll(head, text);
  }

  /** Empty for a document that is plain text. */
  public static String sql(byte[] document) {
    int textAt = textAt(document);
    return textAt == 0 ? "" : new String(document, 1, textAt - 2, US_ASCII);
  }

  public static byte[] text(byte[] document) {
    return Arrays.copyOfRange(document, textAt(document), document.length);
  }

  /** The row with only the text in its JSON cells, which are at {@code indexes}. */
  public static Row plain(Row row, int[] indexes) {
    Row plain = row;
    for (int index : indexes) {
      if (row.start(index) < row.end(index) && row.packed()[row.start(index)] == MARK) {
        byte[][] cells = plain.cells();
        cells[index] = text(cells[index]);
        plain = new Row(cells);
      }
    }
    return plain;
  }

  private static int textAt(byte[] document) {
    return document.length > 0 && document[0] == MARK
        ? ArrayUtils.indexOf(document, MARK, 1) + 1
        : 0;
  }
}
