package dev.sievesync.udf.filter.syntax;

import dev.sievesync.udf.problem.Suggestions;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** The words that all sources share. */
final class Vocabulary {
  static final int LONGEST_PHRASE = 4;

  static final Map<String, Role> OPERATORS =
      Grammar.table(
          Map.of(
              Role.COMPARISON, "=, <>, <, <=, >, >=",
              Role.SUM, "+, -",
              Role.PRODUCT, "*, /, %",
              Role.OPERATOR, "&, |, ^, <<, >>, ->, ->>, COLLATE",
              Role.IS,
                  "IS NULL, IS NOT NULL, IS TRUE, IS NOT TRUE, IS FALSE, IS NOT FALSE, IS UNKNOWN,"
                      + " IS NOT UNKNOWN",
              Role.IN, "IN, NOT IN",
              Role.BETWEEN, "BETWEEN, NOT BETWEEN",
              Role.MATCH, "LIKE, NOT LIKE"));

  /** The other words that may follow a value. */
  static final Map<String, Role> CONNECTIVES =
      Map.ofEntries(
          Map.entry("AND", Role.AND),
          Map.entry("OR", Role.OR),
          Map.entry("ESCAPE", Role.ESCAPE),
          Map.entry("WHEN", Role.WHEN),
          Map.entry("THEN", Role.THEN),
          Map.entry("ELSE", Role.ELSE),
          Map.entry("END", Role.END),
          Map.entry("AS", Role.AS),
          Map.entry(")", Role.CLOSE),
          Map.entry("]", Role.CLOSE),
          Map.entry(",", Role.SEPARATOR),
          Map.entry("FROM", Role.SEPARATOR),
          Map.entry("FOR", Role.SEPARATOR));

  /** Where a value is due, these show that it is missing; they are never taken for a column. */
  static final Set<String> RESERVED =
      Set.of("AND", "OR", "IN", "IS", "LIKE", "THEN", "ELSE", "FROM", "WHERE", "DISTINCT");

  static final Set<String> QUERY_WORDS = Set.of("SELECT", "EXISTS", "UNION");

  static final Set<String> KEYWORD_VALUES = Set.of("NULL", "TRUE", "FALSE");

  /** Values of the clock or the session that are written without parentheses. */
  static final Pattern CHANGING_WORD =
      Pattern.compile(
          "CURRENT_(DATE|TIME|TIMESTAMP|USER|ROLE|SCHEMA|CATALOG)|LOCALTIME(STAMP)?"
              + "|UTC_(DATE|TIME|TIMESTAMP)");

  static final Pattern CHANGING_FUNCTION =
      Pattern.compile("NOW|SYSDATE|CUR(DATE|TIME)|RAND(OM)?|AGE|SLEEP|(NEXT|CURR|LAST)VAL");

  static final Pattern TIME_UNIT =
      Pattern.compile("(MICROSECOND|SECOND|MINUTE|HOUR|DAY|WEEK|MONTH|QUARTER|YEAR)(_[A-Z]+)?");

  private Vocabulary() {}

  static String nearest(String typed, Map<String, Family> known) {
    return Suggestions.forName(
        typed,
        known.keySet().stream().map(name -> name.toLowerCase(Locale.ROOT)).sorted().toList());
  }

  static String changes(String what) {
    return what
        + " can change while the row does not, so the destination would fall out of step."
        + " Write a fixed value.";
  }
}
