package dev.sievesync.job.engine.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** MySQL's and MariaDB's types, as their catalog describes them. */
public final class MySqlTypes {
  /** MariaDB's vector, whose values all have the declared length. */
  static final String VECTOR = "vector";

  /** Our name for Oracle MySQL's vector, whose values may be shorter than it is declared. */
  public static final String VARYING_VECTOR = "varvector";

  private static final Pattern LABEL = Pattern.compile("'((?:[^'\\\\]|''|\\\\.)*+)'");
  private static final Pattern ESCAPE = Pattern.compile("''|\\\\.");

  private MySqlTypes() {}

  /** The type in the current row of {@code information_schema.COLUMNS}. */
  static ColumnType fromCatalog(ResultSet row) throws SQLException {
    String name = row.getString("DATA_TYPE").toLowerCase(Locale.ROOT);
    if (name.equals(VECTOR) && !MySqlDatabase.isMariaDb(row.getStatement().getConnection())) {
      name = VARYING_VECTOR;
    }
    String declaration = row.getString("COLUMN_TYPE");
    Kind kind = kindOf(name);
    long size =
        switch (kind) {
          case INTEGER -> integerBits(name);
          case DECIMAL, BITS -> row.getLong("NUMERIC_PRECISION");
          case TEXT, ENUM, SET, BINARY ->
              isGeometry(name) ? ColumnType.UNBOUNDED : row.getLong("CHARACTER_MAXIMUM_LENGTH");
          default -> ColumnType.UNBOUNDED;
        };
    int scale = row.getInt(kind == Kind.DECIMAL ? "NUMERIC_SCALE" : "DATETIME_PRECISION");
    boolean labelled = kind == Kind.ENUM || kind == Kind.SET;
    // Oracle MySQL names no character set for binary labels.
    String unnamed = labelled ? MySqlCharsets.BINARY : "";
    return new ColumnType(
        kind,
        name,
        declaration,
        size,
        scale,
        !labelled && declaration.contains(" unsigned"),
        requireNonNullElse(row.getString("CHARACTER_SET_NAME"), unnamed),
        requireNonNullElse(row.getString("COLLATION_NAME"), unnamed),
        labelled ? labels(declaration) : List.of());
  }

  public static Kind kindOf(String name) {
    return switch (name) {
      case "tinyint", "smallint", "mediumint", "int", "bigint", "year" -> Kind.INTEGER;
      case "decimal" -> Kind.DECIMAL;
      case "float" -> Kind.FLOAT;
      case "double" -> Kind.DOUBLE;
      case "char", "varchar", "tinytext", "text", "mediumtext", "longtext" -> Kind.TEXT;
      case "enum" -> Kind.ENUM;
      case "set" -> Kind.SET;
      case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> Kind.BINARY;
      case VECTOR, VARYING_VECTOR -> Kind.BINARY;
      case "bit" -> Kind.BITS;
      case "date" -> Kind.DATE;
      case "time" -> Kind.DURATION;
      case "datetime" -> Kind.DATETIME;
      case "timestamp" -> Kind.INSTANT;
      case "uuid" -> Kind.UUID;
      case "json" -> Kind.JSON;
      default -> isGeometry(name) ? Kind.BINARY : Kind.OTHER;
    };
  }

  public static boolean isVector(ColumnType type) {
    return type.name().equals(VECTOR) || type.name().equals(VARYING_VECTOR);
  }

  static boolean isGeometry(String name) {
    return name.startsWith("geom")
        || name.endsWith("point")
        || name.endsWith("linestring")
        || name.endsWith("polygon");
  }

  public static int integerBits(String name) {
    return switch (name) {
      case "tinyint" -> 8;
      case "smallint", "year" -> 16;
      case "mediumint" -> 24;
      case "int" -> 32;
      default -> 64;
    };
  }

  private static List<String> labels(String declaration) {
    return LABEL
        .matcher(declaration)
        .results()
        .map(label -> ESCAPE.matcher(label.group(1)).replaceAll(escape -> unescape(escape.group())))
        .toList();
  }

  private static String unescape(String escape) {
    return Matcher.quoteReplacement(
        switch (escape.charAt(1)) {
          case 'n' -> "\n";
          case 'r' -> "\r";
          case '0' -> "\0";
          default -> escape.substring(1);
        });
  }
}
