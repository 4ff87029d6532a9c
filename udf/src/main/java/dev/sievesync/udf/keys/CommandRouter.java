package dev.sievesync.udf.keys;

import static java.util.Objects.requireNonNull;

import dev.sievesync.udf.problem.CannotContinueException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Applies the prefix rules and the choice of databases to the source's commands.
 *
 * @param databases the destination's number for each of the source's databases in scope
 * @param knownDatabases from this number on, a database would be in scope but is newer than the
 *     plan
 */
public record CommandRouter(
    KeyRules rules, Map<Integer, Integer> databases, int knownDatabases, CommandTable table)
    implements Serializable {

  /** Adds what the destination has to do for a step of the source's, which may be nothing. */
  public void route(Step step, List<Step> out) {
    Command command = step.command();
    Integer target = target(step.database());
    switch (command.name()) {
      case "mset" -> cutDown(step, 2, out);
      case "del", "unlink" -> cutDown(step, 1, out);
      case "flushall" ->
          databases.values().forEach(each -> out.add(keyless(Step.Action.FLUSH, each, step)));
      case "flushdb" -> {
        if (target != null) {
          out.add(keyless(Step.Action.FLUSH, target, step));
        }
      }
      case "swapdb" -> {
        // Swapping at the destination would also move keys that are out of scope.
        int first = (int) command.get(1).number();
        int second = (int) command.get(2).number();
        if (first != second && (databases.containsKey(first) || databases.containsKey(second))) {
          out.add(keyless(Step.Action.COPY_ALL, 0, step));
        }
      }
      // Messages and code are not keys, so they are never in scope. The plan says so.
      case "publish", "spublish", "function", "script" -> {}
      default -> routeWhole(step, target, out);
    }
  }

  private @Nullable Integer target(int database) {
    if (database >= knownDatabases) {
      throw new CannotContinueException(
          "The source wrote to database %d, which it did not have when this run began. Run the job again."
              .formatted(database));
    }
    return databases.get(database);
  }

  private static Step keyless(Step.Action action, int database, Step step) {
    return new Step(action, database, step.offset(), step.command(), List.of(), List.of());
  }

  private void cutDown(Step step, int argumentsPerKey, List<Step> out) {
    Integer target = target(step.database());
    if (target == null) {
      return;
    }
    Command command = step.command();
    List<Bulk> kept = new ArrayList<>(command.size());
    List<Key> keys = new ArrayList<>(1);
    kept.add(command.get(0));
    for (int i = 1; i < command.size(); i += argumentsPerKey) {
      byte[] name = command.get(i).bytes();
      if (rules.inScope(name)) {
        keys.add(new Key(target, name));
        kept.addAll(command.arguments().subList(i, i + argumentsPerKey));
      }
    }
    if (!keys.isEmpty()) {
      Command cut = new Command(command.name(), kept);
      out.add(new Step(Step.Action.RUN, target, step.offset(), cut, List.of(), keys));
    }
  }

  private void routeWhole(Step step, @Nullable Integer target, List<Step> out) {
    Command command = step.command();
    List<CommandTable.Use> uses = table.keysOf(step.database(), command);
    if (uses.isEmpty() && target != null) {
      throw new CannotContinueException(
          "The source ran %s in database %d, and does not say which keys that command changes. Run the job again, in case the source was upgraded. If it stops here again, run `sievesync drop`, then run it with `existing: replace`."
              .formatted(command.name().toUpperCase(Locale.ROOT), step.database()));
    }
    List<Key> reads = new ArrayList<>(0);
    List<Key> writes = new ArrayList<>(1);
    boolean databasesInScope = true;
    for (CommandTable.Use use : uses) {
      Integer database = target(use.database());
      if (database == null) {
        databasesInScope = false;
      } else if (rules.inScope(use.name())) {
        (use.access() == KeySpec.Access.WRITES ? writes : reads).add(new Key(database, use.name()));
      }
    }
    boolean runs =
        reads.size() + writes.size() == uses.size()
            ? !table.isUnrepeatable(command)
            : databasesInScope
                && rules.forwards(uses.stream().map(CommandTable.Use::name).toList());
    if (runs && target != null) {
      out.add(
          new Step(
              Step.Action.RUN,
              target,
              step.offset(),
              renumber(withoutTrimLimit(command)),
              reads,
              writes));
    } else if (!writes.isEmpty()) {
      out.add(
          new Step(
              Step.Action.RECOPY,
              writes.get(0).database(),
              step.offset(),
              command,
              List.of(),
              writes));
    }
  }

  /**
   * Redis logs an approximate trim as an exact one but keeps its LIMIT, which only a replica takes.
   */
  private static Command withoutTrimLimit(Command command) {
    if (!command.name().equals("xadd") && !command.name().equals("xtrim")) {
      return command;
    }
    List<Bulk> arguments = new ArrayList<>(command.arguments());
    int at = 2;
    while (at < arguments.size()) {
      Bulk option = arguments.get(at);
      if (option.is("limit")) {
        arguments.subList(at, at + 2).clear();
      } else if (option.is("maxlen") || option.is("minid")) {
        at += arguments.get(at + 1).is("=") ? 3 : 2;
      } else if (option.is("nomkstream")) {
        at++;
      } else {
        break;
      }
    }
    return new Command(command.name(), arguments);
  }

  private Command renumber(Command command) {
    int at = CommandTable.databaseArgument(command);
    return at < 0
        ? command
        : command.with(at, requireNonNull(databases.get((int) command.get(at).number())));
  }
}
