package dev.sievesync.job.engine.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Hands MySQL a JSON document that it printed, so that it prints the same again. Its JSON parser
 * does not do that: it makes a double of every decimal, so that {@code 19.90} loses its zero, and
 * unless it is built for full precision it can miss the last digit of a long double
 * (https://github.com/Tencent/rapidjson/issues/2236). The SQL parser keeps both.
 */
final class JsonExpression {
  /** A double holds these digits and these powers of ten, so any parser gets their product. */
  private static final int EXACT_BITS = 53;

  private static final int EXACT_POWER = 22;

  private JsonExpression() {}

  /** Whether the document has a number that the JSON parser may change. */
  static boolean isNeeded(byte @Nullable [] document) {
    if (document == null) {
      return false;
    }
    try (JsonParser tokens = JsonTokens.of(new String(document, ISO_8859_1))) {
      for (JsonToken token = tokens.nextToken(); token != null; token = tokens.nextToken()) {
        if (token == JsonToken.VALUE_NUMBER_INT
            ? !fitsInteger(tokens.getBigIntegerValue())
            : token == JsonToken.VALUE_NUMBER_FLOAT && !isShortDouble(tokens.getText())) {
          return true;
        }
      }
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean fitsInteger(BigInteger number) {
    return number.bitLength() <= (number.signum() < 0 ? Long.SIZE - 1 : Long.SIZE);
  }

  private static boolean isShortDouble(String text) {
    BigDecimal number = new BigDecimal(text);
    return number.unscaledValue().abs().bitLength() <= EXACT_BITS
        && Math.abs(number.scale()) <= EXACT_POWER
        && isDouble(text);
  }

  private static boolean isDouble(String text) {
    return JsonScalars.ofDouble(Double.parseDouble(text)).equals(text);
  }

  /** SQL that builds the document. Its strings are in hexadecimal, which no SQL mode misreads. */
  static String of(byte[] document) {
    StringBuilder sql = new StringBuilder("CAST(");
    // One character for each byte, which passes through unchanged.
    try (JsonParser tokens = JsonTokens.of(new String(document, ISO_8859_1))) {
      for (JsonToken token = tokens.nextToken(); token != null; token = tokens.nextToken()) {
        if (!token.isStructEnd() && sql.charAt(sql.length() - 1) != '(') {
          sql.append(',');
        }
        String text = tokens.getText();
        sql.append(
            switch (token) {
              case START_OBJECT -> "JSON_OBJECT(";
              case START_ARRAY -> "JSON_ARRAY(";
              case END_OBJECT, END_ARRAY -> ")";
              case FIELD_NAME, VALUE_STRING ->
                  "_utf8mb4 X'" + HexFormat.of().formatHex(text.getBytes(ISO_8859_1)) + "'";
              // In SQL, a number is a decimal unless it has an exponent.
              case VALUE_NUMBER_FLOAT -> isDouble(text) && !text.contains("e") ? text + "e0" : text;
              default -> text;
            });
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return sql.append(" AS JSON)").toString();
  }
}
