package dev.sievesync.job.engine.postgres.write;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sievesync.job.engine.postgres.SqlText;
import dev.sievesync.udf.row.TypeDefinition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The DDL that makes a type, or brings it up to date. */
final class TypeStatements {
  private TypeStatements() {}

  /** A domain gets no constraints: the source has checked each value, by the rules of its day. */
  static String create(TypeDefinition type) {
    String name = type.qualifiedName();
    String members = String.join(", ", type.members());
    return switch (type.sort()) {
      case ENUM ->
          "CREATE TYPE %s AS ENUM (%s)"
              .formatted(
                  name, type.members().stream().map(SqlText::literal).collect(joining(", ")));
      case DOMAIN -> "CREATE DOMAIN %s AS %s".formatted(name, members);
      case COMPOSITE -> "CREATE TYPE %s AS (%s)".formatted(name, members);
      case RANGE -> "CREATE TYPE %s AS RANGE (%s)".formatted(name, members);
      case COLLATION -> "CREATE COLLATION IF NOT EXISTS %s (%s)".formatted(name, members);
      case EXTENSION, LOCAL -> throw new IllegalArgumentException(name + " has no DDL of its own");
    };
  }

  /**
   * Treats a missing label as renamed if a new label is at the same point in the order. Updates
   * {@code have}.
   */
  static List<String> renameLabels(TypeDefinition wanted, List<String> have) {
    List<String> statements = new ArrayList<>();
    List<String> labels = wanted.members();
    for (int i = 0; i < have.size(); i++) {
      int index = i == 0 ? 0 : labels.indexOf(have.get(i - 1)) + 1;
      if (!labels.contains(have.get(i))
          && (i == 0 || index > 0)
          && index < labels.size()
          && !have.contains(labels.get(index))) {
        statements.add(
            "ALTER TYPE %s RENAME VALUE %s TO %s"
                .formatted(
                    wanted.qualifiedName(),
                    SqlText.literal(have.get(i)),
                    SqlText.literal(labels.get(index))));
        have.set(i, labels.get(index));
      }
    }
    return statements;
  }

  /** Repeatable. Updates {@code have}. */
  static List<String> addLabels(TypeDefinition wanted, List<String> have) {
    List<String> statements = new ArrayList<>();
    int next = 0;
    for (String label : wanted.members()) {
      if (!have.contains(label)) {
        statements.add(
            "ALTER TYPE %s ADD VALUE IF NOT EXISTS %s%s"
                .formatted(
                    wanted.qualifiedName(),
                    SqlText.literal(label),
                    next < have.size() ? " BEFORE " + SqlText.literal(have.get(next)) : ""));
        have.add(next, label);
      }
      next = have.indexOf(label) + 1;
    }
    return statements;
  }

  /**
   * An attribute can only be added last, so those after the first that differs may be made anew.
   */
  static List<String> alterAttributes(TypeDefinition wanted, List<String> have) {
    String alter = "ALTER TYPE " + wanted.qualifiedName();
    List<String> statements = new ArrayList<>();
    Deque<String> missing = new ArrayDeque<>(wanted.members());
    for (String attribute : have) {
      String name = nameOf(attribute);
      String next = requireNonNullElse(missing.peek(), "");
      if (attribute.equals(next)) {
        missing.remove();
      } else if (have.stream().noneMatch(other -> nameOf(other).equals(nameOf(next)))
          && next.equals(nameOf(next) + attribute.substring(name.length()))) {
        statements.add(alter + " RENAME ATTRIBUTE " + name + " TO " + nameOf(missing.remove()));
      } else {
        statements.add(alter + " DROP ATTRIBUTE " + name);
      }
    }
    missing.forEach(attribute -> statements.add(alter + " ADD ATTRIBUTE " + attribute));
    return statements;
  }

  private static String nameOf(String attribute) {
    return attribute.replaceFirst("(?s)^((?:\"[^\"]*\")+|\\S+) .*", "$1");
  }
}
