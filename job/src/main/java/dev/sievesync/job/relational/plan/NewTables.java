package dev.sievesync.job.relational.plan;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.Engines;
import dev.sievesync.job.engine.jdbc.Catalog;
import dev.sievesync.job.engine.source.SourceDatabase;
import dev.sievesync.job.relational.ledger.Bookkeeping;
import dev.sievesync.udf.objects.DatabaseRule;
import dev.sievesync.udf.objects.Hierarchy;
import dev.sievesync.udf.objects.Naming;
import dev.sievesync.udf.objects.TableSelector;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.TableName;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Notices tables that appear at the source and that the objects take, and held ones that go or are
 * mended.
 *
 * @param known the tables that were there when the plan was made
 * @param held those of them that are held
 * @param watched the catalog to look in
 * @param watchesOthers whether to look in the catalogs that {@code followed} lacks, and at the
 *     problems of the held tables, too
 * @param followed the catalogs that have a flow
 */
public record NewTables(
    Endpoint source,
    Naming naming,
    List<DatabaseRule> objects,
    Set<TableName> known,
    HeldWatch held,
    String watched,
    boolean watchesOthers,
    Set<String> followed)
    implements Serializable {

  /** Why the job needs a new plan, if it does. */
  public Optional<String> find() throws SQLException {
    List<String> catalogs = List.of(watched);
    if (watchesOthers && naming.source() != Hierarchy.DATABASE_TABLE) {
      List<String> all = ask(watched, Catalog::catalogs);
      catalogs =
          Stream.concat(
                  Stream.of(watched),
                  objects.stream()
                      .flatMap(rule -> naming.sourceCatalogs(rule, all).stream())
                      .filter(catalog -> !followed.contains(catalog)))
              .distinct()
              .toList();
    }
    for (String catalog : catalogs) {
      List<TableName> tables =
          ask(catalog, Catalog::tables).stream()
              .filter(table -> !Bookkeeping.includes(table))
              .toList();
      if (!known.containsAll(tables)) {
        Optional<TableName> found =
            chosen(catalog, tables).filter(table -> !known.contains(table)).findFirst();
        if (found.isPresent()) {
          return Optional.of(found.get() + ": the table is new at the source");
        }
      }
      for (TableName table : TableChoice.sources(held.tables())) {
        if (table.catalog().equals(catalog) && !tables.contains(table)) {
          return Optional.of(table + ": the held table is gone from the source");
        }
      }
    }
    return watchesOthers ? held.find() : Optional.empty();
  }

  private Stream<TableName> chosen(String catalog, List<TableName> tables) {
    TableSelector selector = new TableSelector(naming, new Problems());
    objects.forEach(
        rule ->
            selector.apply(
                rule, List.of(catalog), asked -> asked.equals(catalog) ? tables : List.of()));
    return selector.matched().stream();
  }

  private <T> T ask(String catalog, SourceSurvey.CatalogQuery<T> query) throws SQLException {
    SourceDatabase database = Engines.of(source).source(source, catalog);
    try (Connection connection = database.connect()) {
      return query.ask(database.catalog(connection));
    }
  }
}
