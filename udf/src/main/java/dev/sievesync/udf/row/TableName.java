package dev.sievesync.udf.row;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.stream.Stream;

/**
 * A table's qualified name on its server.
 *
 * @param catalog the database that a connection is tied to; empty where one connection sees all
 * @param namespace PostgreSQL's schema or MySQL's database
 */
public record TableName(String catalog, String namespace, String name) implements Serializable {
  /** Unambiguous, whatever the parts hold. Saved state uses it. */
  public String id() {
    return Stream.of(catalog, namespace, name)
        .filter(part -> !part.isEmpty())
        .map(part -> isPlain(part) ? part : '"' + part.replace("\"", "\"\"") + '"')
        .collect(joining("."));
  }

  /** It is no regular expression, as a plan asks for each table's id dozens of times. */
  private static boolean isPlain(String part) {
    return part.indexOf('"') < 0 && part.indexOf('.') < 0 && part.indexOf(' ') < 0;
  }

  @Override
  public String toString() {
    return id();
  }
}
