package dev.sievesync.job.relational.verify;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sievesync.job.config.Unfit;
import dev.sievesync.job.engine.destination.ValueLimits;
import dev.sievesync.job.relational.plan.Pairing;
import dev.sievesync.job.relational.plan.Target;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.StoredText;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Works out how each side of a {@link Pairing} is read. */
final class Readings {
  private final Pairing pairing;
  private final Route first;
  private final Map<String, Column> found;
  private final Unfit unfit;
  private final Consumer<String> notes;

  Readings(Pairing pairing, Unfit unfit, Consumer<String> notes) {
    this.pairing = pairing;
    this.first = pairing.feeds().get(0).route();
    this.found = requireNonNullElse(pairing.columns(), Map.of());
    this.unfit = unfit;
    this.notes = notes;
  }

  List<Reading> sources() {
    return pairing.feeds().stream().map(this::source).toList();
  }

  private Reading source(Target.Feed feed) {
    Route route = feed.route();
    List<Integer> indexes = first.targetNames().stream().map(route.targetNames()::indexOf).toList();
    return new Reading(
        feed.source(),
        feed.source().rowSelect(),
        route.source().name(),
        route,
        route.layout().subList(0, indexes.size()),
        indexes,
        indexes.stream().map(index -> expected(feed, index)).toList(),
        route.keyColumns());
  }

  /** A value is expected as the job writes it: converted, or as NULL where it was told to. */
  private Reading.Normalizer expected(Target.Feed feed, int index) {
    Route route = feed.route();
    String name = route.targetNames().get(index);
    UnaryOperator<byte[]> canonical = canonical(name);
    Optional<ValueLimits.Limit> limit =
        Optional.ofNullable(found.get(name))
            .filter(column -> !route.key().contains(index))
            .filter(
                column ->
                    unfit == Unfit.SET_NULL
                        || StoredText.mayOccurIn(route.layout().get(index).type()))
            .flatMap(
                column ->
                    pairing
                        .destination()
                        .valueLimits()
                        .of(feed.source(), route, index, column.type()));
    if (limit.isEmpty()) {
      return canonical::apply;
    }
    String note =
        "%s: \"%s\" has values that do not fit, for which NULL counts as right (unfitValues: set-null)."
            .formatted(pairing.name(), name);
    return value -> {
      if (limit.get().objection(value) == null) {
        return canonical.apply(limit.get().converted(value));
      }
      if (unfit == Unfit.STOP) {
        return value;
      }
      notes.accept(note);
      return null;
    };
  }

  /** None if the destination has nothing that rows could be matched with. */
  List<Reading> destination() {
    List<String> present = first.targetNames().stream().filter(found::containsKey).toList();
    if (pairing.columns() == null) {
      notes.accept(pairing.name() + " does not exist.");
    } else if (present.size() < first.targetNames().size()) {
      notes.accept(
          pairing.name()
              + " lacks the columns "
              + first.targetNames().stream().filter(name -> !present.contains(name)).toList()
              + ".");
    }
    if (present.isEmpty() || !present.containsAll(first.targetKeyNames())) {
      return List.of();
    }
    return List.of(
        new Reading(
            pairing.destination(),
            pairing.destination().rowSelect(),
            pairing.name(),
            null,
            present.stream().map(this::column).toList(),
            first.targetNames().stream().map(present::indexOf).toList(),
            first.targetNames().stream()
                .<Reading.Normalizer>map(name -> canonical(name)::apply)
                .toList(),
            first.key().stream()
                .map(
                    index ->
                        new Column(
                            column(first.targetNames().get(index)).name(),
                            first.layout().get(index).type(),
                            true))
                .toList()));
  }

  private Column column(String name) {
    return requireNonNull(found.get(name));
  }

  /** Where all the types are the same, so must the bytes be: 1.0 is not 1.00. */
  private UnaryOperator<byte[]> canonical(String name) {
    Kind kind = typeAt(first, name).kind();

    Column column = found.get(name);
    if (column == null
        || pairing.feeds().stream()
            .allMatch(feed -> isSame(typeAt(feed.route(), name), column.type()))) {
      return Canonical.AS_IT_IS;
    }
    return Canonical.across(kind, column.type().kind());
  }

  private static boolean isSame(ColumnType source, ColumnType destination) {
    return source.name().equals(destination.name())
        && source.declaration().equals(destination.declaration())
        && source.kind() == destination.kind();
  }

  private static ColumnType typeAt(Route route, String name) {
    return route.layout().get(route.targetNames().indexOf(name)).type();
  }
}
