package dev.sievesync.udf.filter.syntax;

import dev.sievesync.udf.filter.syntax.Grammar.Trait;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Refuses text that stands for a date but is none, or is a different one each day. */
final class DateLiterals {
  /** Only with the year first does a date mean the same under every setting. */
  private static final Pattern DATE =
      Pattern.compile(
          "(\\d{4})(?:[-/]|(?=\\d{4}))(\\d\\d?)[-/]?(\\d\\d?)"
              + "(?:[ T](\\d\\d?):(\\d\\d?)(?::(\\d\\d?)(?:\\.\\d+)?)?)?( ?[-+A-Za-z].*)?");

  private static final Pattern RELATIVE =
      Pattern.compile("(?i)(?<![a-z])(now|today|tomorrow|yesterday)(?![a-z])");

  private final Grammar grammar;
  private final ConditionText source;

  DateLiterals(Grammar grammar, ConditionText source) {
    this.grammar = grammar;
    this.source = source;
  }

  static boolean looksLikeDate(Token literal) {
    return DATE.matcher(literal.value()).matches();
  }

  void requireFixed(Token literal) {
    if (RELATIVE.matcher(literal.value()).find()) {
      throw source.refuse(literal.offset(), Vocabulary.changes("as a time, this"));
    }
  }

  void requireDate(Token literal) {
    requireFixed(literal);
    if (grammar.specialDates().matcher(literal.value()).matches()) {
      return;
    }
    Matcher date = DATE.matcher(literal.value());
    if (!date.matches() || (date.group(7) != null && !grammar.has(Trait.DATE_SUFFIXES))) {
      throw source.refuse(
          literal.offset(), "this is not a date. Write '2022-12-31' or '2022-12-31 23:59:59'.");
    }
    try {
      var unused =
          LocalDateTime.of(
              field(date, 1),
              field(date, 2),
              field(date, 3),
              field(date, 4),
              field(date, 5),
              field(date, 6));
    } catch (DateTimeException e) {
      throw source.refuse(
          literal.offset(),
          "there is no such date or time. Write one that exists, as year-month-day.");
    }
  }

  private static int field(Matcher date, int group) {
    return date.group(group) == null ? 0 : Integer.parseInt(date.group(group));
  }
}
