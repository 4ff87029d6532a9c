package dev.sievesync.job.engine.mysql.filter;

import static java.util.stream.Collectors.toSet;

import dev.sievesync.udf.filter.syntax.Condition;
import dev.sievesync.udf.filter.syntax.Node;
import dev.sievesync.udf.filter.syntax.Role;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Refuses conditions whose meaning to the server cannot be pinned down. */
final class MySqlAmbiguities {
  /** These change the meaning of {@code ''}, and with it that of every bound value. */
  private static final List<String> UNSUPPORTED_MODES = List.of("ORACLE", "EMPTY_STRING_IS_NULL");

  private static final Set<Kind> TIMES =
      Set.of(Kind.DATE, Kind.DATETIME, Kind.INSTANT, Kind.DURATION);

  private static final Set<Role> CALCULATIONS =
      Set.of(Role.SUM, Role.PRODUCT, Role.PREFIX, Role.OPERATOR, Role.FUNCTION);

  private MySqlAmbiguities() {}

  static void refuse(Condition condition, MySqlSession session) {
    refuseUnsupportedModes(condition, session);
    refuseNullTestsOfRequiredDates(condition, condition.root());
    refuseCalculationsWithPinnedZeroFill(condition);
    condition
        .root()
        .walk()
        .filter(node -> List.of(Role.COMPARISON, Role.IN, Role.BETWEEN).contains(node.role()))
        .forEach(comparison -> refuseWhatAnIndexReadsOtherwise(condition, comparison));
  }

  /**
   * To search an index, the server stores the literal in the column's type, which can change it.
   */
  private static void refuseWhatAnIndexReadsOtherwise(Condition condition, Node comparison) {
    List<Node> operands = comparison.operands().stream().map(Node::bare).toList();
    Set<Kind> kinds =
        operands.stream()
            .flatMap(operand -> condition.column(operand).stream())
            .map(column -> column.type().kind())
            .collect(toSet());
    for (Node literal : operands.stream().filter(operand -> operand.role() == Role.TEXT).toList()) {
      if (kinds.contains(Kind.BITS)) {
        throw condition.refuse(
            literal,
            "beside a BIT column, the source reads quoted text as bytes or as a number, depending"
                + " on its indexes. Write a number without quotes.");
      }
      if (!Collections.disjoint(kinds, TIMES) && literal.value().matches(".*\\.\\d{7,}")) {
        throw condition.refuse(
            literal,
            "what the source makes of a time finer than a microsecond depends on its indexes. Write"
                + " at most six digits after the point.");
      }
    }
  }

  /**
   * Given {@code z = 1}, the optimizer works out {@code z - 2} in advance and may fail on it,
   * unless z is ZEROFILL, which its bound stand-in is not.
   */
  private static void refuseCalculationsWithPinnedZeroFill(Condition condition) {
    Set<Column> pinned =
        operandsOf(condition, Set.of(Role.COMPARISON, Role.IN))
            .flatMap(operand -> condition.column(operand).stream())
            .filter(MySqlAmbiguities::isZeroFilled)
            .collect(toSet());
    for (Node operand : operandsOf(condition, CALCULATIONS).toList()) {
      if (condition.column(operand).filter(pinned::contains).isPresent()) {
        throw condition.refuse(
            operand,
            "this ZEROFILL column is also compared as it is, and the source would then calculate"
                + " differently for stored and for logged rows. Add 0 to it in that comparison.");
      }
    }
  }

  private static Stream<Node> operandsOf(Condition condition, Set<Role> roles) {
    return condition
        .root()
        .walk()
        .filter(node -> roles.contains(node.role()))
        .flatMap(node -> node.operands().stream());
  }

  static boolean isZeroFilled(Column column) {
    return column.type().declaration().endsWith("zerofill");
  }

  private static void refuseUnsupportedModes(Condition condition, MySqlSession session) {
    for (String flag : UNSUPPORTED_MODES) {
      if (session.mode().contains(flag)) {
        throw condition.refuse(
            condition.root(),
            "filters are not supported while the source's sql_mode has %s. Take it out of sql_mode."
                .formatted(flag));
      }
    }
  }

  /**
   * On a NOT NULL date, IS NULL finds the zero date, but only where the optimizer notices it, and
   * the optimizer also turns a negated IS NOT NULL into IS NULL.
   */
  private static void refuseNullTestsOfRequiredDates(Condition condition, Node node) {
    if (node.role() == Role.AND || node.role() == Role.OR || node.role() == Role.OPEN) {
      node.operands().forEach(operand -> refuseNullTestsOfRequiredDates(condition, operand));
    } else if (!isPlainNotNull(node)) {
      for (Node test : node.walk().filter(MySqlAmbiguities::isNullTest).toList()) {
        if (test.operands().stream()
            .flatMap(operand -> condition.column(operand).stream())
            .anyMatch(MySqlAmbiguities::isRequiredDate)) {
          throw condition.refuse(
              test,
              "this date is NOT NULL, and the source takes a test for NULL on it to mean the zero"
                  + " date in some places only. Compare it with '0000-00-00', or remove the test.");
        }
      }
    }
  }

  private static boolean isPlainNotNull(Node node) {
    return node.role() == Role.IS
        && node.value().equals("IS NOT NULL")
        && node.operand(0).role() == Role.COLUMN;
  }

  private static boolean isNullTest(Node node) {
    return (node.role() == Role.IS && node.value().matches(".*(NULL|UNKNOWN)"))
        || node.isCall("ISNULL");
  }

  static boolean isRequiredDate(Column column) {
    Kind kind = column.type().kind();
    return !column.nullable() && (kind == Kind.DATE || kind == Kind.DATETIME);
  }
}
