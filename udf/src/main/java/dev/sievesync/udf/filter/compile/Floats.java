package dev.sievesync.udf.filter.compile;

import dev.sievesync.udf.filter.compile.Value.Constant;
import dev.sievesync.udf.filter.syntax.Node;
import java.util.List;
import java.util.Optional;

/** Compiles comparisons of floating-point columns with numbers, which are made in 64 bits. */
final class Floats {
  private static final int LONGEST_LITERAL = 30;

  private Floats() {}

  static Peers<Double> peers(Scope scope, List<Node> operands, Peers.Use use) {
    // A list may be rounded to the column's 32 bits, depending on its length.
    NotExact.unless(use != Peers.Use.MEMBERSHIP);
    // Two literals would be compared as decimals.
    NotExact.unless(operands.size() == 2 || scope.isColumn(operands.get(0)));
    return Peers.inNaturalOrder(
        operands.stream()
            // Adding zero makes -0 equal to 0. NaN sorts last, as it does at the source.
            .map(operand -> value(scope, operand).map(number -> number + 0.0))
            .toList());
  }

  private static Value<Double> value(Scope scope, Node node) {
    Optional<String> literal = Numbers.literal(node);
    if (literal.isPresent()) {
      NotExact.unless(literal.get().length() <= LONGEST_LITERAL);
      return new Constant<>(Double.valueOf(literal.get()));
    }
    return switch (scope.type(node).kind()) {
      case FLOAT -> scope.text(node).map(text -> (double) Float.parseFloat(text));
      case DOUBLE -> scope.text(node).map(Double::valueOf);
      default -> throw new NotExact();
    };
  }
}
