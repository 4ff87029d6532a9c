package dev.sievesync.udf.keys;

import java.io.Serializable;

/** One of the key specifications that a server gives for a command in its reply to COMMAND. */
public record KeySpec(Access access, Start start, Extent extent) implements Serializable {

  /** What the command does to these keys. */
  public enum Access {
    READS,
    WRITES
  }

  /** Where the keys begin. */
  public sealed interface Start extends Serializable {
    /** An index, or -1 if this call has none of these keys. */
    int in(Command command);
  }

  /** At a fixed index. */
  public record AtIndex(int index) implements Start {
    @Override
    public int in(Command command) {
      return index;
    }
  }

  /** After a keyword. If it is repeated, the server obeys the last. */
  public record AfterKeyword(String keyword, int from) implements Start {
    @Override
    public int in(Command command) {
      int start = -1;
      for (int at = command.indexOf(keyword, Math.max(from, 1));
          at >= 0 && at + 1 < command.size();
          at = command.indexOf(keyword, at + 2)) {
        start = at + 1;
      }
      return start;
    }
  }

  /** Which arguments are keys, from the start on. */
  public sealed interface Extent extends Serializable {
    int first(int start);

    int last(Command command, int start);

    int step();
  }

  /**
   * A range.
   *
   * @param lastKey counted from the start, or from the end if negative
   * @param limit if above 1, only this fraction of the remaining arguments are keys
   */
  public record Range(int lastKey, int step, int limit) implements Extent {
    @Override
    public int first(int start) {
      return start;
    }

    @Override
    public int last(Command command, int start) {
      return lastKey >= 0
          ? start + lastKey
          : start + (command.size() - start) / Math.max(limit, 1) + lastKey;
    }
  }

  /** As many as an argument says. */
  public record Counted(int countAt, int firstKey, int step) implements Extent {
    @Override
    public int first(int start) {
      return start + firstKey;
    }

    @Override
    public int last(Command command, int start) {
      return first(start) + ((int) command.get(start + countAt).number() - 1) * step;
    }
  }
}
