package dev.sievesync.job.engine.mysql;

import dev.sievesync.job.engine.FilterTrial;
import dev.sievesync.udf.filter.CompiledFilter;
import dev.sievesync.udf.filter.RowFilter;
import dev.sievesync.udf.filter.syntax.Condition;
import dev.sievesync.udf.filter.syntax.Node;
import dev.sievesync.udf.filter.syntax.Role;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Compiles a FilterCondition for a MySQL or MariaDB source. */
final class MySqlFilters {
  /** These change the meaning of {@code ''}, and with it that of every bound value. */
  private static final List<String> UNSUPPORTED_MODES = List.of("ORACLE", "EMPTY_STRING_IS_NULL");

  /** A refused right, a missing table, a lock wait, an interrupted query. */
  private static final Set<Integer> NOT_THE_CONDITION =
      Set.of(1044, 1142, 1143, 1146, 1205, 1317, 1969, 3024);

  private static final int SYNTAX_ERROR = 1064;

  private MySqlFilters() {}

  /** Reads the condition as a server with the default {@code sql_mode} would. */
  static void checkSyntax(String tableLabel, String condition) {
    Condition.checkSyntax(MySqlGrammar.of(Set.of()), tableLabel, condition);
  }

  static RowFilter compile(
      MySqlDatabase database, Connection connection, TableSchema table, String condition)
      throws SQLException {
    MySqlSession session = MySqlSession.of(connection);
    Condition parsed = Condition.parse(MySqlGrammar.of(session.mode()), table, condition);
    refuseUnsupportedModes(parsed, session);
    refuseNullTestsOfRequiredDates(parsed, parsed.root());
    FilterTrial.run(database, connection, parsed, MySqlFilters::blamesCondition);

    String sql = parsed.root().sql();
    MySqlJudge source =
        new MySqlJudge(database, table.name(), parsed.columns(), sql, session.mode());
    refuseRepeatedHours(parsed, session);
    refuseRetypedColumns(parsed, source, connection);
    return new CompiledFilter(sql, List.of(), parsed.columns(), null, source);
  }

  private static boolean blamesCondition(SQLException e) {
    return e.getErrorCode() > 0
        && !NOT_THE_CONDITION.contains(e.getErrorCode())
        && !String.valueOf(e.getSQLState()).startsWith("08");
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
    } else if (!(node.value().equals("IS NOT NULL") && node.operand(0).role() == Role.COLUMN)) {
      for (Node test : node.walk().filter(MySqlFilters::isNullTest).toList()) {
        if (test.operands().stream()
            .flatMap(operand -> condition.column(operand).stream())
            .anyMatch(MySqlFilters::isRequiredDate)) {
          throw condition.refuse(
              test,
              "this date is NOT NULL, and the source takes a test for NULL on it to mean the zero"
                  + " date in some places only. Compare it with '0000-00-00', or remove the test.");
        }
      }
    }
  }

  private static boolean isNullTest(Node node) {
    return (node.role() == Role.IS && node.value().matches(".*(NULL|UNKNOWN)"))
        || isCall(node, "ISNULL");
  }

  private static boolean isRequiredDate(Column column) {
    Kind kind = column.type().kind();
    return !column.nullable() && (kind == Kind.DATE || kind == Kind.DATETIME);
  }

  /** A TIMESTAMP is bound as a local time, which cannot say which of a repeated hour it is. */
  private static void refuseRepeatedHours(Condition condition, MySqlSession session) {
    if (session.fixedOffset().isPresent()) {
      return;
    }
    for (Node node : condition.root().walk().toList()) {
      boolean keepsInstants =
          node.role() != Role.AND && node.role() != Role.OR && node.role() != Role.NOT;
      if (keepsInstants
          && node.operands().size() > (isCall(node, "UNIX_TIMESTAMP") ? 0 : 1)
          && instantsIn(condition, node) > (isCall(node, "UNIX_TIMESTAMP") ? 0 : 1)) {
        throw condition.refuse(
            node,
            "the source has to evaluate this condition, and cannot be told on which side of a"
                + " clock change a TIMESTAMP lies. Compare each TIMESTAMP with a literal time.");
      }
    }
  }

  private static long instantsIn(Condition condition, Node node) {
    return node.walk()
        .flatMap(each -> condition.column(each).stream())
        .filter(column -> column.type().kind() == Kind.INSTANT)
        .distinct()
        .count();
  }

  private static boolean isCall(Node node, String function) {
    return node.role() == Role.FUNCTION && node.value().equals(function);
  }

  private static void refuseRetypedColumns(
      Condition condition, MySqlJudge source, Connection connection) throws SQLException {
    Optional<Column> retyped;
    try {
      retyped = source.retypedColumn(connection);
    } catch (SQLException e) {
      if (e.getErrorCode() != SYNTAX_ERROR) {
        throw e;
      }
      throw condition.refuse(
          condition.root(),
          "the source has to evaluate this condition, which takes WITH RECURSIVE. Upgrade it to"
              + " MySQL 8.0 or MariaDB 10.2.");
    }
    if (retyped.isPresent()) {
      throw condition.refuse(
          condition.root(),
          "the source has to evaluate this condition, and cannot be handed a value of the type of %s. Filter on another column."
              .formatted(retyped.get().name()));
    }
  }
}
