package dev.sievesync.job.engine.sqlserver;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.engine.destination.Constraints;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.TableChanges;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.TableName;
import java.util.ArrayList;
import java.util.List;

/** T-SQL's ways to alter a table. */
final class SqlServerChanges extends TableChanges {
  SqlServerChanges(DestinationDatabase database, TableDesigner designer, TableName table) {
    super(database, designer, table);
  }

  @Override
  public boolean altersColumnsInUse() {
    return false;
  }

  /** An identity cannot. */
  @Override
  public boolean canTakeNull(Column column) {
    return !column.counter();
  }

  @Override
  public String addColumn(Column column) {
    return alter() + " ADD " + nullable(column);
  }

  @Override
  public String renameColumn(String from, String to) {
    return "EXEC sys.sp_rename %s, %s, 'COLUMN'"
        .formatted(
            SqlServerDatabase.literal(database.qualify(table) + "." + database.quote(from)),
            SqlServerDatabase.literal(to));
  }

  @Override
  public List<String> replaceColumn(Column column) {
    return List.of(dropColumn(column.name()), addColumn(column));
  }

  @Override
  public List<String> beforeDroppingKey(Column column) {
    return List.of();
  }

  /** Without the filter, two rows with NULL would be duplicates. */
  @Override
  public String addUniqueIndex(String name, List<String> columns) {
    return super.addUniqueIndex(name, columns) + " WHERE " + each(columns, "%s IS NOT NULL");
  }

  @Override
  public String deleteRepeats(List<String> columns) {
    return "DELETE FROM %1$s WHERE EXISTS (SELECT 1 FROM (SELECT %2$s FROM %1$s GROUP BY %2$s HAVING count(*) > 1) repeated WHERE %3$s)"
        .formatted(
            database.qualify(table),
            database.quoteAll(columns),
            columns.stream()
                .map(database::quote)
                .map(
                    column -> "repeated." + column + " = " + database.qualify(table) + "." + column)
                .collect(joining(" AND ")));
  }

  /** A key's columns must be NOT NULL, which they cannot be made while they are in an index. */
  @Override
  public List<String> promoteToKey(Constraints.Exclusion index, List<Column> key) {
    List<String> statements = new ArrayList<>(List.of("BEGIN TRANSACTION", index.drop()));
    key.forEach(
        column ->
            statements.add(
                designer.alterColumn(table, new Column(column.name(), column.type(), false))));
    statements.add(addPrimaryKey(key.stream().map(Column::name).toList()));
    statements.add("COMMIT TRANSACTION");
    return statements;
  }

  private String each(List<String> columns, String condition) {
    return columns.stream()
        .map(column -> condition.formatted(database.quote(column)))
        .collect(joining(" AND "));
  }
}
