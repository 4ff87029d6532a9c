package dev.sievesync.job.engine.postgres.filter;

import dev.sievesync.job.engine.postgres.PostgresDatabase;
import dev.sievesync.job.engine.postgres.PostgresTypes;
import dev.sievesync.job.engine.postgres.SqlText;
import dev.sievesync.job.engine.source.FilterTrial;
import dev.sievesync.udf.filter.CompiledFilter;
import dev.sievesync.udf.filter.RowFilter;
import dev.sievesync.udf.filter.compile.JavaCompiler;
import dev.sievesync.udf.filter.syntax.Condition;
import dev.sievesync.udf.filter.syntax.Node;
import dev.sievesync.udf.filter.syntax.Role;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Compiles a FilterCondition for a PostgreSQL source. */
public final class PostgresFilters {
  /** Bad data, syntax or types, or too complex; but not a refused right or a missing table. */
  private static final Pattern CONDITION_STATES =
      Pattern.compile("(?!42501|42P01)(0A|22|42|54)...");

  /** What makes an instant of a local date. Given a date, date_trunc and to_char do so unasked. */
  private static final Pattern ZONED_WORDS =
      Pattern.compile("TIMESTAMPTZ|.*(AT|WITH) TIME ZONE|TO_TIMESTAMP|DATE_TRUNC|TO_CHAR");

  private PostgresFilters() {}

  public static void checkSyntax(String tableLabel, String condition) {
    Condition.checkSyntax(PostgresGrammar.GRAMMAR, tableLabel, condition);
  }

  public static RowFilter compile(
      PostgresDatabase database, Connection connection, TableSchema table, String condition)
      throws SQLException {
    Condition parsed = Condition.parse(PostgresGrammar.GRAMMAR, table, condition);
    refuseZonedTimes(parsed);
    FilterTrial.run(
        database,
        connection,
        parsed,
        e -> CONDITION_STATES.matcher(String.valueOf(e.getSQLState())).matches());

    List<String> settings =
        dependsOnZone(parsed, parsed.root())
            ? List.of("SET TimeZone = " + SqlText.literal(PostgresZone.of(database, connection)))
            : List.of();
    String sql = parsed.root().sql();
    return new CompiledFilter(
        sql,
        settings,
        parsed.columns(),
        JavaCompiler.compile(parsed, new PostgresSemantics(database, connection)).orElse(null),
        new PostgresJudge(database, settings, parsed.columns(), sql));
  }

  /** Beside a {@code timetz}, a time without an offset gets the one that the zone has today. */
  private static void refuseZonedTimes(Condition condition) {
    for (Node node : condition.root().walk().filter(each -> each.role() != Role.IS).toList()) {
      for (Node operand : node.operands()) {
        if (typeOf(condition, operand).filter(type -> type.name().endsWith("timetz")).isPresent()
            && !(node.isCast() && node.value().startsWith("TIME"))) {
          throw condition.refuse(
              operand,
              "what a time with a zone is equal to can change with daylight saving, while the row"
                  + " does not. Cast it to time first.");
        }
      }
    }
  }

  private static boolean dependsOnZone(Condition condition, Node node) {
    if (node.role() == Role.COLUMN) {
      return typeOf(condition, node).filter(PostgresFilters::mayHoldInstants).isPresent();
    }
    if (node.role() == Role.TEXT
        || (node.role() == Role.IS && condition.column(node.operand(0)).isPresent())) {
      return false;
    }
    return ZONED_WORDS.matcher(node.value()).matches()
        || node.operands().stream().anyMatch(operand -> dependsOnZone(condition, operand));
  }

  private static boolean mayHoldInstants(ColumnType type) {
    return type.name().contains("tz")
        || (type.kind() == Kind.OTHER && !PostgresTypes.isBuiltIn(type));
  }

  private static Optional<ColumnType> typeOf(Condition condition, Node node) {
    return condition.column(node).map(Column::type);
  }
}
