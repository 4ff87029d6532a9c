package dev.sievesync.job.plan;

import dev.sievesync.job.engine.Catalog;
import dev.sievesync.job.engine.DestinationDatabase;
import dev.sievesync.job.engine.TableDesigner;
import dev.sievesync.job.ledger.RouteRecord;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.TableSchema;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Compares a table that the destination has with the one that its routes need. */
final class ExistingTable {
  private final DestinationDatabase database;
  private final TableDesigner designer;
  private final TargetDesign design;
  private final TableSchema table;
  private final Problems problems;
  private final String alter;
  private final List<Target.Ddl> alterations = new ArrayList<>();

  ExistingTable(
      DestinationDatabase database,
      TableDesigner designer,
      TargetDesign design,
      TableSchema table,
      Problems problems) {
    this.database = database;
    this.designer = designer;
    this.design = design;
    this.table = table;
    this.problems = problems;
    this.alter = "ALTER TABLE " + database.qualify(table.name());
  }

  /** Reports what keeps the table from taking the rows, and returns its written columns. */
  List<Column> check(List<Catalog.UniqueIndex> indexes) throws SQLException {
    List<Column> columns = new ArrayList<>();
    for (Column need : design.columns()) {
      unfit(need).ifPresent(cause -> report(cause + ". Run: " + mend(need) + ";"));
      columns.add(asFound(need));
    }
    checkIndexes(indexes);
    designer.obstacles(table.name(), names(columns)).forEach(this::report);
    return columns;
  }

  /**
   * For a table that the job has written and is about to copy again: plans the alterations that
   * make it fit, and returns its written columns as they will be.
   */
  List<Column> follow(List<RouteRecord> history) {
    boolean shared = history.get(0).outline().sharesTable();
    List<Column> columns = new ArrayList<>();
    for (Column need : design.columns()) {
      boolean inKey = design.key().contains(need.name());
      boolean mended = unfit(need).isPresent();
      // The old values are about to be overwritten, so those that do not convert need not be kept.
      String replace =
          "%s DROP COLUMN %s, %s".formatted(alter, database.quote(need.name()), addColumn(need));
      if (mended) {
        alterations.add(new Target.Ddl(mend(need), inKey || shared ? "" : replace));
      }
      if (mended && inKey && history.get(0).outline().tracksOwners()) {
        report(
            "the type of its key changes, which the record of its rows' sources cannot follow. Drop"
                + " the table, "
                + History.START_OVER);
      }
      columns.add(mended ? need : asFound(need));
    }
    if (!history.get(0).outline().key().equals(design.key())) {
      report(
          "its key changes from %s to %s. Undo that; or drop the table, %s"
              .formatted(history.get(0).outline().key(), design.key(), History.START_OVER));
    }
    Set<String> written = fold(names(columns));
    history.stream()
        .flatMap(route -> route.outline().targetColumns().stream())
        .distinct()
        .filter(old -> !written.contains(designer.foldColumnName(old)) && find(old).isPresent())
        .forEach(
            old -> {
              String drop = alter + " DROP COLUMN " + database.quote(old);
              if (shared) {
                report(
                    "the job no longer writes \"%s\", which rows that it did not write may use. Rename that column, or run: %s;"
                        .formatted(old, drop));
              } else {
                alterations.add(new Target.Ddl(drop, ""));
              }
            });
    return columns;
  }

  List<Target.Ddl> alterations() {
    return alterations;
  }

  private Optional<String> unfit(Column need) {
    Optional<Column> found = find(need.name());
    if (found.isEmpty()) {
      return Optional.of("it has no column \"" + need.name() + "\"");
    }
    ColumnType have = found.get().type();
    if (!TypeFit.holds(have, need.type()) && !isSourceType(have, need.name())) {
      return Optional.of(
          "the column \"%s\" is %s, which does not hold every source value unchanged"
              .formatted(need.name(), designer.declare(have)));
    }
    return need.nullable() && !found.get().nullable()
        ? Optional.of("the column \"" + need.name() + "\" is NOT NULL, and the source's is not")
        : Optional.empty();
  }

  /** A type that the user made on both sides, which a new table would get as text. */
  private boolean isSourceType(ColumnType type, String column) {
    ColumnType source = design.sourceType(column);
    return type.name().equals(source.name()) && TypeFit.holds(type, source);
  }

  private String mend(Column need) {
    return find(need.name()).isEmpty()
        ? alter + " " + addColumn(need)
        : designer.alterColumn(table.name(), need);
  }

  private String addColumn(Column column) {
    return "ADD COLUMN "
        + database.quote(column.name())
        + " "
        + designer.declare(column.type())
        + " NULL";
  }

  private Column asFound(Column need) {
    return new Column(need.name(), find(need.name()).orElse(need).type(), need.nullable());
  }

  private Optional<Column> find(String name) {
    String folded = designer.foldColumnName(name);
    return table.columns().stream()
        .filter(column -> designer.foldColumnName(column.name()).equals(folded))
        .findFirst();
  }

  private void checkIndexes(List<Catalog.UniqueIndex> indexes) throws SQLException {
    Set<String> key = fold(design.key());
    if (indexes.stream().noneMatch(index -> index.strict() && fold(index.columns()).equals(key))) {
      report(
          "it has no unique key on %s. Run: %s ADD %s (%s);"
              .formatted(
                  design.key(),
                  alter,
                  indexes.stream().anyMatch(Catalog.UniqueIndex::primary)
                      ? "UNIQUE"
                      : "PRIMARY KEY",
                  database.quoteAll(design.key())));
    }
    Set<String> written = fold(names(design.columns()));
    for (Catalog.UniqueIndex index : indexes) {
      // An index over columns that the destination fills itself never meets the source's values.
      boolean ownValues = index.strict() && Collections.disjoint(fold(index.columns()), written);
      if (!fold(index.columns()).containsAll(key) && !ownValues) {
        report(
            "the unique index %s would refuse a value that moves between rows, since rows are written independently. A plain index may take its place. Run: %s;"
                .formatted(index.name(), designer.dropUniqueIndex(table.name(), index.name())));
      }
    }
  }

  private static List<String> names(List<Column> columns) {
    return columns.stream().map(Column::name).toList();
  }

  private Set<String> fold(List<String> columns) {
    return columns.stream().map(designer::foldColumnName).collect(Collectors.toSet());
  }

  private void report(String problem) {
    problems.add(table.name() + " at the destination: " + problem);
  }
}
