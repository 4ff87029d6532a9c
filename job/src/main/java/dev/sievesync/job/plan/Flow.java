package dev.sievesync.job.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sievesync.job.config.Mode;
import dev.sievesync.job.engine.ChangeLog;
import dev.sievesync.job.engine.DestinationDatabase;
import dev.sievesync.job.engine.LoggedTable;
import dev.sievesync.job.engine.SourceDatabase;
import dev.sievesync.job.ledger.Ledger;
import dev.sievesync.job.ledger.RouteRecord;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.TableName;
import java.io.Serializable;
import java.sql.Connection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * The routes from one source catalog to one destination catalog. They share one log reader and one
 * chain of operators.
 *
 * @param name names the flow in operator ids, in the ledger and on the source
 */
public record Flow(
    String name,
    String job,
    Mode mode,
    SourceDatabase source,
    DestinationDatabase destination,
    List<Route> routes,
    Map<TableName, Target> targets)
    implements Serializable {

  private static final int LONGEST_READABLE_PART = 40;

  /** Fits a PostgreSQL slot: at most 63 lower-case letters, digits and underscores. */
  public static String nameOf(String job, String sourceCatalog, String destinationCatalog) {
    String readable = job.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
    return "sievesync_%s_%s"
        .formatted(
            readable.substring(0, Math.min(readable.length(), LONGEST_READABLE_PART)),
            digest(job, sourceCatalog, destinationCatalog));
  }

  /** Short and stable: stored names are made of it. */
  public static String digest(Object... parts) {
    return DigestUtils.sha256Hex(Stream.of(parts).map(Object::toString).collect(joining("\0")))
        .substring(0, 12);
  }

  public Target target(Route route) {
    return requireNonNull(targets.get(route.target()));
  }

  /** The places in a route's layout of the columns whose change makes it another row. */
  public List<Integer> identity(Route route) {
    return target(route).owners() == null
        ? route.key()
        : Stream.concat(route.key().stream(), route.sourceKey().stream()).distinct().toList();
  }

  /** Each source table once, with what its routes need of it. */
  public List<LoggedTable> loggedTables() {
    return routes.stream()
        .collect(
            Collectors.groupingBy(
                route -> route.source().name(), LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(
            own ->
                new LoggedTable(
                    own.get(0).source(),
                    Stream.concat(
                            own.get(0).source().key().stream(),
                            own.stream()
                                .flatMap(route -> route.layout().stream())
                                .map(Column::name))
                        .collect(Collectors.toSet()),
                    own.stream()
                        .flatMap(
                            route ->
                                identity(route).stream()
                                    .map(place -> route.layout().get(place).name()))
                        .collect(Collectors.toSet())))
        .toList();
  }

  public ChangeLog log() {
    return source.changeLog(name, loggedTables());
  }

  public Ledger ledger(Connection connection) {
    return new Ledger(destination, connection, job);
  }

  static String shape(Route route) {
    return digest(route.source().shape());
  }

  public RouteRecord.Outline outline(Route route) {
    Target target = target(route);
    String filterColumns =
        route.filtered().stream()
            .map(route.layout()::get)
            .map(
                column ->
                    (column.name()
                            + " "
                            + column.type().declaration()
                            + " "
                            + column.type().collation())
                        .strip())
            .sorted()
            .collect(joining(", "));
    return new RouteRecord.Outline(
        route.source().name().id(),
        route.target().id(),
        shape(route),
        route.settings().filterCondition(),
        filterColumns,
        route.writtenSourceNames(),
        route.targetNames(),
        route.targetKeyNames(),
        target.laneColumns(),
        target.owners() != null,
        target.isShared());
  }
}
