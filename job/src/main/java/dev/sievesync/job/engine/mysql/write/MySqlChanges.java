package dev.sievesync.job.engine.mysql.write;

import dev.sievesync.job.engine.destination.TableChanges;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.udf.row.TableName;
import java.util.List;
import java.util.Optional;

/** Alters a table whose primary key may be a {@link SurrogateKey}. */
final class MySqlChanges extends TableChanges {
  MySqlChanges(MySqlDestination database, TableDesigner designer, TableName table) {
    super(database, designer, table);
  }

  @Override
  public Optional<String> replaceSurrogateKey(List<String> primary, List<String> key) {
    return primary.equals(List.of(SurrogateKey.COLUMN))
        ? Optional.of(addPrimaryKey(key) + ", DROP PRIMARY KEY, DROP COLUMN " + SurrogateKey.COLUMN)
        : Optional.empty();
  }
}
