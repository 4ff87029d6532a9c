package dev.sievesync.udf.row;

/** What a column's values are, which fixes their text form in a {@link Row}. */
public enum Kind {
  /** {@code t} or {@code f}. MySQL has none: its {@code TINYINT(1)} is an integer. */
  BOOLEAN,
  /** Decimal digits, perhaps with a sign or leading zeros. */
  INTEGER,
  /** Plain decimal notation; from PostgreSQL also {@code NaN} and {@code [-]Infinity}. */
  DECIMAL,
  /** Text that parses to exactly the 32-bit value. */
  FLOAT,
  /** Text that parses to exactly the 64-bit value. */
  DOUBLE,
  /** The text as a SELECT returns it, or {@link StoredText}, which a label can be too. */
  TEXT,
  /** The label. */
  ENUM,
  /** The labels, joined by commas. */
  SET,
  /** The bytes themselves. */
  BINARY,
  /** One {@code 0} or {@code 1} for each bit. */
  BITS,
  /** {@code 2022-12-31}, or an engine's oddity: a zero date, {@code infinity}, a year BC. */
  DATE,
  /** {@code 23:59:59[.ffffff]}, a time of day. */
  TIME,
  /** {@code [-]838:59:59[.ffffff]}, MySQL's {@code TIME}. */
  DURATION,
  /** {@code 2022-12-31 23:59:59[.ffffff]}, with the oddities of {@link #DATE}. */
  DATETIME,
  /** A {@link #DATETIME} followed by its offset: {@code +00}, {@code -03:30}, {@code +05:53:28}. */
  INSTANT,
  /** Lower-case hexadecimal with dashes. */
  UUID,
  /** JSON text; between the log and a filter also {@link TypedJson}. */
  JSON,
  /** The engine's own text for a type that other engines lack. */
  OTHER
}
