package dev.sievesync.bench;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;

/** Everything that runs from one source, in an order that loads it and writes each backlog once. */
record Matrix(Options options, Server source, List<Server> destinations, Report report) {
  private static final int MANY_TABLES = 500;

  private void runOnOneTable() throws Exception {
    Slice shop = load("shop", 1, options.rows);
    Workload workload = new Workload(shop);
    if (options.wants(Scenario.SPARSE)) {
      copyAndRemove(Scenario.SPARSE, shop.passing(1));
    }
    if (options.wants(Scenario.UNIFORM, Scenario.HOT)) {
      copyAndFollow(shop, workload);
    } else if (options.wants(Scenario.COPY, Scenario.TENFOLD, Scenario.TABLES, Scenario.VERIFY)) {
      copyAndRemove(Scenario.COPY, shop);
    }
    if (options.wants(Scenario.LATENCY, Scenario.IDLE)) {
      followLive(shop, workload);
    }
    source.dropDatabase(shop.database());
  }

  void run() throws Exception {
    if (!EnumSet.range(Scenario.NEIGHBOUR, Scenario.TRUNCATE).containsAll(options.scenarios)) {
      runOnOneTable();
    }
    if (options.wants(Scenario.TABLES) && options.contenders.contains(Entrant.SIEVESYNC)) {
      copyAndRemove(Scenario.TABLES, load("many", MANY_TABLES, options.rows));
    }
    if (options.wants(Scenario.TENFOLD) && options.contenders.contains(Entrant.SIEVESYNC)) {
      copyAndRemove(Scenario.TENFOLD, load("tenfold", 1, 10 * options.rows));
      source.dropDatabase("tenfold");
    }
    if (options.wants(Scenario.CROWD, Scenario.BURST, Scenario.TRUNCATE)
        && options.contenders.contains(Entrant.SIEVESYNC)) {
      runInCrowd();
    }
    if (options.wants(Scenario.NEIGHBOUR, Scenario.ALTER)
        && options.contenders.contains(Entrant.SIEVESYNC)) {
      runBesideLargeTable();
    }
  }

  private void runInCrowd() throws Exception {
    Slice busy = load("crowd", 1, BusyNeighbour.ROWS);
    Crowd crowd = new Crowd(busy, options.crowd);
    crowd.load();
    for (Assignment job : assign(Scenario.CROWD, busy)) {
      Lane lane = following(Scenario.CROWD, job);
      if (options.wants(Scenario.CROWD)) {
        report.add(crowd.alterSome(lane));
      }
      if (options.wants(Scenario.BURST)) {
        report.add(crowd.alterHalf(lane));
      }
      if (options.wants(Scenario.TRUNCATE)) {
        report.add(crowd.truncateOne(lane));
      }
      lane.remove();
    }
  }

  /** The table is altered once it has joined, so one copy serves both scenarios. */
  private void runBesideLargeTable() throws Exception {
    Slice busy = load("neighbour", 1, BusyNeighbour.ROWS);
    Disturbances.loadLargeTable(busy, 10 * options.rows);
    for (Assignment job : assign(Scenario.NEIGHBOUR, busy)) {
      Lane lane = following(Scenario.NEIGHBOUR, job);
      report.add(Disturbances.joinLargeTable(lane));
      if (options.wants(Scenario.ALTER)) {
        report.add(Disturbances.alterLargeTable(lane));
      }
      lane.remove();
      Disturbances.withdrawLargeTable(busy);
    }
  }

  private Lane following(Scenario scenario, Assignment job) throws Exception {
    Lane lane = new Lane(job, options);
    lane.race(scenario, Goal.ofCopy(job.slice()));
    lane.awaitFollowing();
    return lane;
  }

  private Slice load(String database, int tables, int rows) throws SQLException {
    report.progress("Loading " + rows + " rows into " + source.engine.title);
    return Slice.load(source, database, tables, rows);
  }

  private void copyAndRemove(Scenario scenario, Slice slice) throws Exception {
    Goal goal = Goal.ofCopy(slice);
    for (Assignment job : assign(scenario, slice)) {
      Lane lane = new Lane(job, options);
      report.add(lane.race(scenario, goal));
      if (scenario == Scenario.COPY) {
        verify(lane);
      }
      lane.remove();
    }
  }

  private void verify(Lane lane) throws Exception {
    if (options.wants(Scenario.VERIFY) && lane.job.entrant() == Entrant.SIEVESYNC) {
      lane.awaitFollowing();
      report.add(lane.verify());
    }
  }

  private void copyAndFollow(Slice slice, Workload workload) throws Exception {
    Goal copied = Goal.ofCopy(slice);
    List<Lane> lanes = new ArrayList<>();
    for (Assignment job : assign(Scenario.COPY, slice)) {
      Lane lane = new Lane(job, options);
      report.add(lane.race(Scenario.COPY, copied));
      verify(lane);
      if (job.entrant().followsLog()) {
        lane.awaitFollowing();
        lane.suspend();
        job.destination().quiesce();
        lanes.add(lane);
      } else {
        lane.remove();
      }
    }
    for (Scenario scenario : List.of(Scenario.UNIFORM, Scenario.HOT)) {
      if (options.wants(scenario)) {
        drain(scenario, slice, workload, lanes);
      }
    }
  }

  private void drain(Scenario scenario, Slice slice, Workload workload, List<Lane> lanes)
      throws Exception {
    report.progress("Writing " + options.changes() + " changes to " + source.engine.title);
    source.trimLog(slice.database());
    workload.writeBacklog(
        options.changes(), scenario == Scenario.HOT ? Workload.Keys.HOT : Workload.Keys.UNIFORM);
    Goal goal = Goal.ofLog(slice);
    for (Lane lane : lanes) {
      report.add(lane.race(scenario, goal));
      if (scenario == Scenario.UNIFORM && options.wants(Scenario.HOT)) {
        lane.suspend();
        lane.job.destination().quiesce();
      } else {
        lane.remove();
      }
    }
  }

  private void followLive(Slice slice, Workload workload) throws Exception {
    for (Assignment job : assign(Scenario.LATENCY, slice)) {
      Lane lane = following(Scenario.LATENCY, job);
      LiveLoad live = new LiveLoad(lane);
      if (options.wants(Scenario.LATENCY)) {
        report.add(live.latency(workload));
      }
      if (options.wants(Scenario.IDLE)) {
        report.add(live.idle());
      }
      lane.remove();
    }
  }

  /** Contenders that are compared run one after the other, and take turns at going first. */
  private List<Assignment> assign(Scenario scenario, Slice slice) {
    boolean race = scenario.isRace() && options.wants(scenario, Scenario.UNIFORM, Scenario.HOT);
    List<Assignment> jobs = new ArrayList<>();
    for (int round = 1; round <= (scenario.isRace() ? options.runs : options.soloRuns); round++) {
      List<Entrant> entrants = new ArrayList<>(options.contenders);
      if (round % 2 == 0) {
        Collections.reverse(entrants);
      }
      for (Server destination : destinations) {
        for (Entrant entrant : entrants) {
          if (entrant.connects(source.engine, destination.engine)
              && (race || entrant == Entrant.SIEVESYNC)) {
            // The round is not last, so that no name is part of another.
            String name =
                "%s%d_%.1s2%.1s_%s"
                    .formatted(
                        scenario.label(), round, source.engine, destination.engine, entrant.label())
                    .toLowerCase(Locale.ROOT);
            jobs.add(
                new Assignment(
                    entrant, round, name, slice, destination, report.folder().resolve(name)));
          }
        }
      }
    }
    return jobs;
  }
}
