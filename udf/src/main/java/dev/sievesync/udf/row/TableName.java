package dev.sievesync.udf.row;

import java.io.Serializable;

/**
 * A table's place on its server.
 *
 * @param catalog the database that a connection is tied to; empty where one connection sees all
 * @param namespace PostgreSQL's schema or MySQL's database
 */
public record TableName(String catalog, String namespace, String name) implements Serializable {
  @Override
  public String toString() {
    return (catalog.isEmpty() ? "" : catalog + ".") + namespace + "." + name;
  }
}
