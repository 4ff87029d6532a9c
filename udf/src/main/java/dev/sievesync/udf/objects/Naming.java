package dev.sievesync.udf.objects;

import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.row.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * Which keys of an entry name the source and the destination, given how each engine names tables.
 *
 * @param sourceCatalog the catalog in the source's URL
 * @param destinationCatalog the catalog in the destination's URL
 * @param sourceCase how the source matches names, which only the server can say
 */
public record Naming(
    Hierarchy source,
    String sourceCatalog,
    Hierarchy destination,
    String destinationCatalog,
    LetterCase sourceCase)
    implements Serializable {

  public Naming(
      Hierarchy source, String sourceCatalog, Hierarchy destination, String destinationCatalog) {
    this(source, sourceCatalog, destination, destinationCatalog, LetterCase.MATTERS);
  }

  public Naming withSourceCase(LetterCase letterCase) {
    return new Naming(source, sourceCatalog, destination, destinationCatalog, letterCase);
  }

  /** A pattern over the source's names. */
  NamePattern pattern(String text) {
    return new NamePattern(text, sourceCase);
  }

  /** The pattern for the source's catalogs; empty for the URL's. */
  String catalogPattern(DatabaseRule rule) {
    return source == Hierarchy.DATABASE_TABLE ? "" : rule.dbName();
  }

  String namespacePattern(DatabaseRule rule) {
    return namespacePattern(source, rule);
  }

  /** Refuses an entry that lacks the key which such a source needs. */
  public static String namespacePattern(Hierarchy source, DatabaseRule rule) {
    if (source == Hierarchy.DATABASE_TABLE) {
      String name = firstGiven(rule.dbName(), rule.schemaName());
      if (name.isEmpty()) {
        throw new BadInputException(
            rule.where() + ": DBName is missing. Name the source database.");
      }
      return name;
    }
    if (rule.schemaName().isEmpty()) {
      throw new BadInputException(
          rule.where()
              + ": SchemaName is required for this source. Add it, for example \"SchemaName\":"
              + " \"public\".");
    }
    return rule.schemaName();
  }

  /** The source catalogs, out of {@code all}, that an entry takes tables from. */
  public List<String> sourceCatalogs(DatabaseRule rule, List<String> all) {
    String pattern = catalogPattern(rule);
    return pattern.isEmpty()
        ? List.of(sourceCatalog)
        : all.stream().filter(pattern(pattern)::matches).toList();
  }

  public String targetCatalog(DatabaseRule rule) {
    boolean renamed =
        source == Hierarchy.DATABASE_SCHEMA_TABLE && destination == Hierarchy.DATABASE_SCHEMA_TABLE;
    return renamed ? firstGiven(rule.newDbName(), destinationCatalog) : destinationCatalog;
  }

  TableName target(DatabaseRule rule, TableName table, String newTableName) {
    String namespace;
    if (destination == Hierarchy.DATABASE_TABLE) {
      namespace = firstGiven(rule.newDbName(), rule.newSchemaName(), table.namespace());
    } else if (source == Hierarchy.DATABASE_TABLE) {
      namespace = firstGiven(rule.newSchemaName(), rule.newDbName(), table.namespace());
    } else {
      namespace = firstGiven(rule.newSchemaName(), table.namespace());
    }
    return new TableName(targetCatalog(rule), namespace, firstGiven(newTableName, table.name()));
  }

  private static String firstGiven(String... names) {
    return Stream.of(names).filter(name -> !name.isEmpty()).findFirst().orElse("");
  }
}
