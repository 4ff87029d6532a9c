package dev.sievesync.job.plan;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.Catalog;
import dev.sievesync.job.engine.DestinationDatabase;
import dev.sievesync.job.engine.TableDesigner;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.TableName;
import dev.sievesync.udf.row.TableSchema;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The columns that a destination table needs for its routes, and whether an existing one will do.
 */
final class TargetDesign {
  /** Equal values of these can be spelt differently: 1.0 and 1.00, 0 and -0. */
  private static final Set<Kind> LOOSELY_SPELT =
      EnumSet.of(Kind.DECIMAL, Kind.FLOAT, Kind.DOUBLE, Kind.JSON, Kind.OTHER);

  private final DestinationDatabase database;
  private final TableDesigner designer;
  private final Problems problems;
  private final Route first;
  private final TableName name;
  private final Map<String, Column> wanted = new LinkedHashMap<>();

  TargetDesign(
      DestinationDatabase database,
      TableDesigner designer,
      List<Target.Feed> feeds,
      Problems problems)
      throws SQLException {
    this.database = database;
    this.designer = designer;
    this.problems = problems;
    this.first = feeds.get(0).route();
    this.name = first.target();
    checkNames();
    for (Target.Feed feed : feeds) {
      Route route = feed.route();
      if (!Set.copyOf(route.targetNames()).equals(Set.copyOf(first.targetNames()))
          || !route.targetKeyNames().equals(key())) {
        throw new BadInputException(
            "%s: %s brings the columns %s with the key %s, but %s brings %s with the key %s. Make them agree with ColumnIncludes and PrimaryKey."
                .formatted(
                    name,
                    first.source().name(),
                    first.targetNames(),
                    key(),
                    route.source().name(),
                    route.targetNames(),
                    route.targetKeyNames()));
      }
      for (Column column : designer.columnsFor(feed.source(), route.written(), key())) {
        wanted.merge(column.name(), column, (a, b) -> wider(a, b, route));
      }
    }
  }

  List<String> key() {
    return first.targetKeyNames();
  }

  List<Column> columns() {
    return List.copyOf(wanted.values());
  }

  private void checkNames() {
    checkName(name.catalog(), "NewDBName");
    checkName(name.namespace(), "NewSchemaName or NewDBName");
    checkName(name.name(), "NewTableName");
    Map<String, String> seen = new HashMap<>();
    for (String column : first.targetNames()) {
      checkName(column, "NewColumnName");
      String other = seen.put(designer.foldColumnName(column), column);
      if (other != null) {
        throw new BadInputException(
            "%s: \"%s\" and \"%s\" would be one column at the destination. Rename one with NewColumnName."
                .formatted(name, other, column));
      }
    }
  }

  private void checkName(String part, String key) {
    designer
        .nameProblem(part)
        .ifPresent(
            cause ->
                problems.add(
                    "%s: \"%s\" cannot be a name at the destination: %s. Rename it with %s."
                        .formatted(first.source().name(), part, cause, key)));
  }

  private Column wider(Column a, Column b, Route route) {
    boolean aHolds = TypeFit.holds(a.type(), b.type());
    if (!aHolds && !TypeFit.holds(b.type(), a.type())) {
      throw new BadInputException(
          "%s: the column \"%s\" is %s from %s and %s from another table, and neither holds the other. Align the source types, or leave the column out."
              .formatted(
                  name,
                  a.name(),
                  b.type().declaration(),
                  route.source().name(),
                  a.type().declaration()));
    }
    return new Column(a.name(), aHolds ? a.type() : b.type(), a.nullable() || b.nullable());
  }

  /** Reports what keeps an existing table from taking the rows, and returns its written columns. */
  List<Column> fitTo(TableSchema table, List<Catalog.UniqueIndex> indexes) throws SQLException {
    List<Column> columns = new ArrayList<>();
    for (Column need : wanted.values()) {
      Optional<Column> found =
          table.columns().stream()
              .filter(column -> fold(List.of(column.name())).equals(fold(List.of(need.name()))))
              .findFirst();
      found.ifPresentOrElse(
          column -> checkColumn(column, need),
          () ->
              report(
                  "it has no column \"%s\". Run: ALTER TABLE %s ADD COLUMN %s %s;"
                      .formatted(
                          need.name(),
                          database.qualify(name),
                          database.quote(need.name()),
                          designer.declare(need.type()))));
      columns.add(new Column(need.name(), found.orElse(need).type(), need.nullable()));
    }
    checkIndexes(indexes);
    designer.obstacles(name, first.targetNames()).forEach(this::report);
    return columns;
  }

  private void checkColumn(Column have, Column need) {
    String remedy = " Run: " + designer.alterColumn(name, need) + ";";
    if (!TypeFit.holds(have.type(), need.type()) && !isSourceType(have.type(), need.name())) {
      report(
          "the column \"%s\" is %s, which does not hold every source value unchanged.%s"
              .formatted(have.name(), designer.declare(have.type()), remedy));
    } else if (need.nullable() && !have.nullable()) {
      report(
          "the column \"%s\" is NOT NULL, and the source's is not.%s"
              .formatted(have.name(), remedy));
    }
  }

  /** A type that the user made on both sides, which a new table would get as text. */
  private boolean isSourceType(ColumnType type, String column) {
    ColumnType source = first.layout().get(first.targetNames().indexOf(column)).type();
    return type.name().equals(source.name()) && TypeFit.holds(type, source);
  }

  private void checkIndexes(List<Catalog.UniqueIndex> indexes) throws SQLException {
    Set<String> key = fold(key());
    if (indexes.stream().noneMatch(index -> index.strict() && fold(index.columns()).equals(key))) {
      report(
          "it has no unique key on %s. Run: ALTER TABLE %s ADD %s (%s);"
              .formatted(
                  key(),
                  database.qualify(name),
                  indexes.stream().anyMatch(Catalog.UniqueIndex::primary)
                      ? "UNIQUE"
                      : "PRIMARY KEY",
                  database.quoteAll(key())));
    }
    Set<String> written = fold(first.targetNames());
    for (Catalog.UniqueIndex index : indexes) {
      // An index over columns that the destination fills itself never meets the source's values.
      boolean ownValues = index.strict() && Collections.disjoint(fold(index.columns()), written);
      if (!fold(index.columns()).containsAll(key) && !ownValues) {
        report(
            "the unique index %s would refuse a value that moves between rows, since rows are written independently. Run: %s; a plain index may take its place."
                .formatted(index.name(), designer.dropUniqueIndex(name, index.name())));
      }
    }
  }

  /** Whether keys that differ at the source are sure to differ in {@code columns}. */
  boolean keepsKeysApart(List<Column> columns) throws SQLException {
    for (Column column : columns) {
      String ideal = requireNonNull(wanted.get(column.name())).type().collation();
      if (key().contains(column.name())
          && !(ideal.isEmpty()
              ? designer.comparesBytes(column.type())
              : ideal.equals(column.type().collation()))) {
        return false;
      }
    }
    return true;
  }

  List<String> laneColumns(List<Column> columns) throws SQLException {
    List<String> usable = new ArrayList<>();
    for (int place : first.key()) {
      Column column = columns.get(place);
      if (!LOOSELY_SPELT.contains(first.layout().get(place).type().kind())
          && designer.comparesBytes(column.type())) {
        usable.add(column.name());
      }
    }
    return usable;
  }

  private Set<String> fold(List<String> columns) {
    return columns.stream().map(designer::foldColumnName).collect(Collectors.toSet());
  }

  private void report(String problem) {
    problems.add(name + " at the destination: " + problem);
  }
}
