package dev.sievesync.job.engine.postgres.write;

import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;

/** The PostgreSQL type for a type that the destination does not have. */
final class PostgresTypeChoice {
  private static final int LONGEST_VARCHAR = 16_383;

  private PostgresTypeChoice() {}

  static ColumnType typeFor(ColumnType type) {
    long size = type.size();
    int scale = type.scale();
    return switch (type.kind()) {
      case BOOLEAN -> ColumnType.of(Kind.BOOLEAN, "bool", "boolean");
      case INTEGER -> integer(size + (type.unsigned() ? 1 : 0));
      case DECIMAL -> numeric(size, scale);
      case FLOAT -> ColumnType.of(Kind.FLOAT, "float4", "real");
      case DOUBLE -> ColumnType.of(Kind.DOUBLE, "float8", "double precision");
      // char(n) would pad what the source returns unpadded.
      case TEXT ->
          size > 0 && size <= LONGEST_VARCHAR && type.name().endsWith("char")
              ? ColumnType.of(Kind.TEXT, "varchar", "varchar(" + size + ")").sized(size, 0)
              : ColumnType.of(Kind.TEXT, "text", "text");
      case ENUM, SET, OTHER -> ColumnType.of(Kind.TEXT, "text", "text");
      case BINARY -> ColumnType.of(Kind.BINARY, "bytea", "bytea");
      case BITS -> ColumnType.of(Kind.BITS, "bit", "bit(" + size + ")").sized(size, 0);
      case DATE -> ColumnType.of(Kind.DATE, "date", "date");
      case TIME -> temporal(Kind.TIME, "time", scale);
      // MySQL's TIME runs from -838 to 838 hours.
      case DURATION -> ColumnType.of(Kind.OTHER, "interval", "interval");
      case DATETIME -> temporal(Kind.DATETIME, "timestamp", scale);
      case INSTANT -> temporal(Kind.INSTANT, "timestamptz", scale);
      case UUID -> ColumnType.of(Kind.UUID, "uuid", "uuid");
      case JSON -> ColumnType.of(Kind.JSON, "jsonb", "jsonb");
    };
  }

  private static ColumnType integer(long signedBits) {
    if (signedBits > 64) {
      return numeric(20, 0);
    }
    int bits = signedBits <= 16 ? 16 : signedBits <= 32 ? 32 : 64;
    return ColumnType.of(
            Kind.INTEGER,
            "int" + bits / 8,
            bits == 16 ? "smallint" : bits == 32 ? "integer" : "bigint")
        .sized(bits, 0);
  }

  private static ColumnType numeric(long digits, int scale) {
    return ColumnType.of(Kind.DECIMAL, "numeric", "numeric(" + digits + "," + scale + ")")
        .sized(digits, scale);
  }

  private static ColumnType temporal(Kind kind, String name, int scale) {
    return ColumnType.of(kind, name, name + "(" + scale + ")").sized(ColumnType.UNBOUNDED, scale);
  }
}
