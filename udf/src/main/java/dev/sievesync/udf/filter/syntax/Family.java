package dev.sievesync.udf.filter.syntax;

/** As much of an expression's type as it takes to tell whether its meaning depends on the clock. */
public enum Family {
  PLAIN,
  /** A date, with or without a time and a zone. */
  DATE,
  /** A time without a date. */
  TIME,
  /** A range, an array or a user's type that may hold dates. */
  HOLDS_DATES,
  /** Of a function: it reads a date and gives a number or text. */
  READS_DATE,
  /** Of a function: it gives one of its arguments, so they are brought to one type. */
  PICKS_ARGUMENT
}
