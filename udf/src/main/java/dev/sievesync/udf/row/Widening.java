package dev.sievesync.udf.row;

import java.util.Collections;
import java.util.List;
import java.util.UUID;

/** Tells which changes of a source column's type leave every value as it was. */
public final class Widening {

  private static final int MOST_BYTES_IN_A_CHARACTER = 4;

  private Widening() {}

  /** Both types are of one engine. A new collation is no concern of this. */
  public static boolean keepsValues(ColumnType from, ColumnType to) {
    if (from.kind() != to.kind()
        || !from.charset().equals(to.charset())
        || !from.domain().equals(to.domain())
        || !besideLabels(from).equals(besideLabels(to))) {
      return false;
    }
    boolean sameName = from.name().equals(to.name());
    boolean same = sameName && from.size() == to.size() && from.scale() == to.scale();
    return switch (from.kind()) {
      case INTEGER ->
          (from.name().equals("year") || to.name().equals("year"))
              ? sameName
              : from.unsigned() == to.unsigned()
                  ? to.size() >= from.size()
                  : (from.unsigned() && to.size() > from.size());
      case DECIMAL ->
          (from.unsigned() || !to.unsigned())
              && (to.size() == ColumnType.UNBOUNDED
                  || (to.scale() >= from.scale()
                      && to.size() - to.scale() >= from.size() - from.scale()));
      case TEXT, BINARY -> same || holdsString(from, to);
      case ENUM -> sameName && to.labels().containsAll(from.labels());
      // A set prints its members in the order of its labels.
      case SET -> Collections.indexOfSubList(to.labels(), from.labels()) == 0;
      case TIME, DURATION, DATETIME, INSTANT -> sameName && to.scale() >= from.scale();
      case BITS, BOOLEAN, DATE, UUID, JSON -> same;
      case FLOAT, DOUBLE, OTHER -> from.declaration().equals(to.declaration());
    };
  }

  /** A fixed length pads. MySQL measures a varchar in characters, and a text in bytes. */
  private static boolean holdsString(ColumnType from, ColumnType to) {
    String varying = "varchar|varbinary|(tiny|medium|long)?(text|blob)";
    if (!from.name().matches(varying) || !to.name().matches(varying)) {
      return false;
    }
    boolean inBytes = from.name().equals("varchar") && to.name().endsWith("text");
    return to.size() == ColumnType.UNBOUNDED
        || to.size() / (inBytes ? MOST_BYTES_IN_A_CHARACTER : 1) >= from.size();
  }

  private static List<Object> besideLabels(ColumnType type) {
    return type.definitions().stream()
        .<Object>map(
            definition ->
                type.kind() == Kind.ENUM && definition.sort() == TypeDefinition.Sort.ENUM
                    ? definition.qualifiedName()
                    : definition)
        .toList();
  }
}
