package dev.sievesync.udf.objects;

import java.io.Serializable;
import java.util.List;

/** What is taken from a table. An absent text is the empty string. */
public record TableSettings(
    String filterCondition,
    List<String> primaryKey,
    List<String> partKey,
    List<ColumnRule> columnIncludes,
    List<String> columnExcludes)
    implements Serializable {

  public static final TableSettings WHOLE =
      new TableSettings("", List.of(), List.of(), List.of(), List.of());

  /** One entry of {@code ColumnIncludes}. */
  public record ColumnRule(String name, String newName) implements Serializable {}
}
