package dev.sievesync.udf.filter.compile;

import dev.sievesync.udf.filter.compile.Value.Constant;
import dev.sievesync.udf.filter.syntax.Node;
import dev.sievesync.udf.filter.syntax.Role;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;

/** Compiles comparisons of types whose values are written as text but have no collation. */
final class Labels {
  private static final Pattern UUID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private Labels() {}

  static Peers<Integer> ofEnum(Scope scope, List<Node> operands, ColumnType type) {
    Map<String, Integer> ordinals = new HashMap<>();
    type.labels().forEach(label -> ordinals.put(label, ordinals.size()));
    Value.Step<String, Integer> ordinal =
        label -> {
          // A label may have been added since the job started.
          Integer known = ordinals.get(label);
          if (known == null) {
            throw new NotExact();
          }
          return known;
        };
    return Peers.inNaturalOrder(
        texts(scope, operands, Kind.ENUM).stream().map(label -> label.map(ordinal)).toList());
  }

  static Peers<String> ofUuid(Scope scope, List<Node> operands) {
    for (Node operand : operands) {
      NotExact.unless(operand.role() != Role.TEXT || UUID.matcher(operand.value()).matches());
    }
    return Peers.inNaturalOrder(
        texts(scope, operands, Kind.UUID).stream()
            .map(uuid -> uuid.map(text -> text.toLowerCase(Locale.ROOT)))
            .toList());
  }

  private static List<Value<String>> texts(Scope scope, List<Node> operands, Kind kind) {
    // Two literals would be compared as text.
    NotExact.unless(operands.size() == 2 || scope.isColumn(operands.get(0)));
    List<Value<String>> texts = new ArrayList<>();
    for (Node operand : operands) {
      if (operand.role() == Role.TEXT) {
        texts.add(new Constant<>(operand.value()));
      } else {
        NotExact.unless(scope.type(operand).kind() == kind);
        texts.add(scope.text(operand));
      }
    }
    return texts;
  }
}
