package dev.sievesync.udf.filter.compile;

import dev.sievesync.udf.filter.compile.Semantics.Rule;
import dev.sievesync.udf.filter.compile.Value.Constant;
import dev.sievesync.udf.filter.syntax.Node;
import dev.sievesync.udf.filter.syntax.Role;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Compiles comparisons of date and time columns with one another, or of one with literals. */
final class Times {
  private static final Pattern PLAIN_TIME =
      Pattern.compile("-?[0-7]?\\d\\d:[0-5]\\d:[0-5]\\d(\\.\\d{1,6})?");
  private static final int DATE_LENGTH = "2022-12-31".length();

  /** Quoted text, and the type that it is given; none if that is empty. */
  private record Literal(String type, String text) {
    static Literal of(Node node) {
      Node quoted = node.isCast() ? node.operand(0).bare() : node;
      NotExact.unless(quoted.role() == Role.TEXT);
      return new Literal(node.isCast() ? node.head().sql() : "", quoted.value());
    }
  }

  private Times() {}

  static Peers<Moment> peers(Scope scope, List<Node> operands, ColumnType type)
      throws SQLException {
    Kind kind = type.kind();
    List<Literal> literals =
        operands.stream().filter(operand -> !scope.isColumn(operand)).map(Literal::of).toList();
    if (!literals.isEmpty() && operands.size() > 2) {
      // Among mixed operands, sources differ on whether each pair or all at once get a type.
      NotExact.unless(scope.isColumn(operands.get(0)) && literals.size() == operands.size() - 1);
      NotExact.unless(literals.stream().map(Literal::type).distinct().count() == 1);
    }
    List<Moment> moments =
        kind == Kind.INSTANT
            ? instants(scope, literals)
            : literals.stream().map(literal -> local(scope, literal, kind)).toList();
    List<Value<Moment>> values = new ArrayList<>();
    int nextLiteral = 0;
    for (Node operand : operands) {
      values.add(
          scope.isColumn(operand)
              ? column(scope, operand, kind)
              : new Constant<>(moments.get(nextLiteral++)));
    }
    return Peers.inNaturalOrder(values);
  }

  private static Value<Moment> column(Scope scope, Node column, Kind comparedWith) {
    Kind kind = scope.type(column).kind();
    NotExact.unless(
        kind == comparedWith
            || (isLocalDate(kind)
                && isLocalDate(comparedWith)
                && scope.follows(Rule.DATE_BESIDE_DATETIME)));
    return scope.text(column).map(isTime(kind) ? Moment::ofTime : Moment::ofDate);
  }

  private static Moment local(Scope scope, Literal literal, Kind column) {
    if (isTime(column)) {
      NotExact.unless(literal.type().isEmpty() && PLAIN_TIME.matcher(literal.text()).matches());
      return Moment.ofTime(literal.text());
    }
    NotExact.unless(isPlainLocalDate(scope, literal));
    Moment moment = Moment.ofDate(literal.text());
    boolean dropsTime =
        column == Kind.DATE
            && literal.type().isEmpty()
            && scope.follows(Rule.TEXT_TAKES_COLUMN_TYPE);
    return dropsTime ? moment.startOfDay() : moment;
  }

  private static List<Moment> instants(Scope scope, List<Literal> literals) throws SQLException {
    for (Literal literal : literals) {
      NotExact.unless(
          isPlainLocalDate(scope, literal)
              || (scope.follows(Rule.TEXT_TAKES_COLUMN_TYPE)
                  && List.of("", "TIMESTAMPTZ").contains(literal.type())));
    }
    return literals.isEmpty()
        ? List.of()
        : scope
            .semantics()
            .instants(literals.stream().map(Literal::text).toList())
            .orElseThrow(NotExact::new);
  }

  private static boolean isPlainLocalDate(Scope scope, Literal literal) {
    String text = literal.text();
    if (!Moment.isPlainDate(text)
        || (text.startsWith("0000")
            && !(text.startsWith("0000-00-00") && scope.follows(Rule.ZERO_DATE)))) {
      return false;
    }
    return switch (literal.type()) {
      case "", "TIMESTAMP" -> true;
      case "DATE" -> text.length() == DATE_LENGTH;
      default -> false;
    };
  }

  private static boolean isLocalDate(Kind kind) {
    return kind == Kind.DATE || kind == Kind.DATETIME;
  }

  private static boolean isTime(Kind kind) {
    return kind == Kind.TIME || kind == Kind.DURATION;
  }
}
