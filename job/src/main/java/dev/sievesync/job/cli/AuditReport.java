package dev.sievesync.job.cli;

import dev.sievesync.job.runtime.report.Audit;
import dev.sievesync.job.runtime.report.Tally;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import me.tongfei.progressbar.ProgressBar;
import org.jspecify.annotations.Nullable;

/** Shows a comparison's progress, and keeps its counts and notes for the end. */
abstract class AuditReport implements Audit, AutoCloseable {
  private final PrintWriter notices;
  private final Set<String> notes = new LinkedHashSet<>();
  private final List<Tally> tallies = new ArrayList<>();
  private @Nullable ProgressBar bar;
  private long expected;
  private long done;

  AuditReport(PrintWriter notices) {
    this.notices = notices;
  }

  abstract void print(List<Tally> sorted, Collection<String> allNotes, boolean equal)
      throws IOException;

  /** Prints the result, and returns whether no difference is left. */
  final synchronized boolean finish() throws IOException {
    close();
    boolean equal = tallies.stream().allMatch(tally -> tally.left() == 0);
    print(tallies.stream().sorted(Comparator.comparing(Tally::destination)).toList(), notes, equal);
    return equal;
  }

  @Override
  public final synchronized void notice(String message) {
    close();
    notices.println(message);
  }

  @Override
  public final synchronized void note(String message) {
    notes.add(message);
  }

  @Override
  public final synchronized void expect(long steps) {
    expected += steps;
    advance(0);
  }

  @Override
  public final synchronized void advance(long steps) {
    done += steps;
    if (bar == null && ProgressView.TERMINAL && done < expected) {
      bar = ProgressView.bar("Comparing", expected);
    }
    if (bar != null) {
      bar.maxHint(expected).stepTo(done);
    }
  }

  @Override
  public final synchronized void compared(Tally tally) {
    tallies.add(tally);
  }

  @Override
  public final synchronized void close() {
    if (bar != null) {
      bar.close();
      bar = null;
    }
  }
}
