package dev.sievesync.job.relational.ledger;

import dev.sievesync.udf.objects.Selection;
import dev.sievesync.udf.row.TableName;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A table that the objects take, and that the job leaves alone until the user acts. The other
 * tables go on. It is stored as JSON under these names.
 *
 * @param target where it would go
 * @param cause what it takes to release it
 * @param reason a clause, to follow "is held:"
 * @param remedy a sentence
 */
public record HeldTable(
    TableName source, TableName target, Cause cause, String reason, String remedy)
    implements Serializable {
  public enum Cause {
    /** It looks like a table that the job keeps back. Only an edit of the job file releases it. */
    LOOK_ALIKE,
    /** It fails a check, and joins once it passes. */
    PROBLEM
  }

  private static final Pattern SENTENCE_END = Pattern.compile("\\. (?=[A-Z])");

  /** A problem's first sentence is its cause, and the others are its remedy. */
  public static HeldTable forProblems(Selection table, List<String> problems) {
    List<String> reasons = new ArrayList<>();
    List<String> remedies = new ArrayList<>();
    for (String problem : problems) {
      // Further lines only point into a filter.
      String line = problem.lines().findFirst().orElse("");
      String name = table.source() + ": ";
      String[] parts =
          SENTENCE_END.split(line.startsWith(name) ? line.substring(name.length()) : line, 2);
      reasons.add(parts[0].replaceFirst("\\.$", ""));
      if (parts.length > 1) {
        remedies.add(parts[1]);
      }
    }
    remedies.add(
        "It joins once that is mended, at a server or by an entry of its own in TableIncludes. To"
            + " do without it, list it in TableExcludes.");
    return new HeldTable(
        table.source(),
        table.target(),
        Cause.PROBLEM,
        String.join("; ", reasons),
        String.join(" ", remedies));
  }

  public String message() {
    return "%s is held: %s. %s".formatted(source, reason, remedy);
  }
}
