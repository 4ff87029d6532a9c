package dev.sievesync.job.engine.destination;

import dev.sievesync.udf.row.TableName;
import java.util.List;
import java.util.Optional;

/** For a warehouse, whose queries the source's indexes would not serve: it gets none of them. */
public final class NoIndexes implements IndexDesigner {
  @Override
  public Optional<Design> design(Wish wish) {
    return Optional.empty();
  }

  @Override
  public List<String> names(TableName table) {
    return List.of();
  }

  @Override
  public String create(TableName table, String name, String definition) {
    throw new IllegalStateException("No index was designed");
  }

  @Override
  public String drop(TableName table, String name) {
    throw new IllegalStateException("No index was built");
  }
}
