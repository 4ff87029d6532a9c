package dev.sievesync.job.engine.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's types, as its catalog describes them. */
public final class PostgresTypes {
  private static final int HEADER_BYTES = 4;
  private static final int DEFAULT_SECOND_DIGITS = 6;

  /** Other engines hold a wider number only as text. */
  private static final int PORTABLE_DIGITS = 65;

  private static final int PORTABLE_SCALE = 30;

  private PostgresTypes() {}

  public static ColumnType builtIn(
      String name, int modifier, String declaration, String collation) {
    record Shape(Kind kind, long size, int scale) {
      Shape(Kind kind) {
        this(kind, ColumnType.UNBOUNDED, 0);
      }
    }
    boolean bare = modifier < 0;
    int stated = modifier - HEADER_BYTES;
    int secondDigits = bare ? DEFAULT_SECOND_DIGITS : modifier;
    Shape shape =
        switch (name) {
          case "bool" -> new Shape(Kind.BOOLEAN);
          case "int2" -> new Shape(Kind.INTEGER, 16, 0);
          case "int4" -> new Shape(Kind.INTEGER, 32, 0);
          case "int8" -> new Shape(Kind.INTEGER, 64, 0);
          case "numeric" -> {
            // The scale is a signed number of 11 bits.
            int scale = stated << 21 >> 21;
            int digits = stated >> 16;
            if (bare) {
              yield new Shape(Kind.DECIMAL);
            }
            boolean portable =
                scale <= PORTABLE_SCALE
                    && Math.max(digits - scale, 0) + Math.max(scale, 0) <= PORTABLE_DIGITS;
            yield portable ? new Shape(Kind.DECIMAL, digits, scale) : new Shape(Kind.OTHER);
          }
          case "float4" -> new Shape(Kind.FLOAT);
          case "float8" -> new Shape(Kind.DOUBLE);
          case "text", "varchar", "bpchar" ->
              bare ? new Shape(Kind.TEXT) : new Shape(Kind.TEXT, stated, 0);
          case "bytea" -> new Shape(Kind.BINARY);
          // Other engines hold a longer bit string only as text.
          case "bit" ->
              bare || modifier > Long.SIZE
                  ? new Shape(Kind.OTHER)
                  : new Shape(Kind.BITS, modifier, 0);
          case "date" -> new Shape(Kind.DATE);
          case "time" -> new Shape(Kind.TIME, ColumnType.UNBOUNDED, secondDigits);
          case "timestamp" -> new Shape(Kind.DATETIME, ColumnType.UNBOUNDED, secondDigits);
          case "timestamptz" -> new Shape(Kind.INSTANT, ColumnType.UNBOUNDED, secondDigits);
          case "uuid" -> new Shape(Kind.UUID);
          case "json", "jsonb" -> new Shape(Kind.JSON);
          default -> new Shape(Kind.OTHER);
        };
    return new ColumnType(
        shape.kind(),
        name,
        declaration,
        shape.size(),
        shape.scale(),
        false,
        "",
        collation,
        List.of());
  }

  /**
   * A type that an extension or a user made. Its name gets the prefix {@code user:}, so that it is
   * never taken for a built-in one.
   *
   * @param labels null unless it is an enum
   */
  static ColumnType userDefined(
      String name, String declaration, String collation, @Nullable List<String> labels) {
    Kind kind = labels != null ? Kind.ENUM : name.equals("citext") ? Kind.TEXT : Kind.OTHER;
    return new ColumnType(
        kind,
        "user:" + name,
        declaration,
        ColumnType.UNBOUNDED,
        0,
        false,
        "",
        collation,
        requireNonNullElse(labels, List.of()));
  }

  public static boolean isBuiltIn(ColumnType type) {
    return !type.name().startsWith("user:");
  }
}
