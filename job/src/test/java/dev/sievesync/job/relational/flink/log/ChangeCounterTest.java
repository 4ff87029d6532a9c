package dev.sievesync.job.relational.flink.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.udf.row.TableName;
import dev.sievesync.udf.row.TableSchema;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ChangeCounterTest {
  private static final List<LoggedTable> TABLES = List.of(table("a"), table("b"));
  private static final List<LogPosition> FROM_THE_START = List.of(at(0), at(0));

  @Test
  void aRestartInsideATransactionPassesOverWhatWasEmitted() throws IOException {
    ChangeCounter first =
        new ChangeCounter(new SyncSplit.Log(at(10), 5, Map.of(), 1, 0), TABLES, FROM_THE_START);
    assertThat(List.of(first.next(0), first.next(1), first.next(0))).containsExactly(6L, 7L, 8L);

    ChangeCounter second = new ChangeCounter(saved(first), TABLES, FROM_THE_START);
    second.reach(at(12));
    assertThat(second.next(0)).isZero();
    // A second restart, before the replay has got as far as the first run had.
    ChangeCounter third = new ChangeCounter(saved(second), TABLES, FROM_THE_START);
    assertThat(List.of(third.next(0), third.next(1), third.next(0), third.next(1)))
        .containsExactly(0L, 0L, 0L, 9L);

    third.reach(at(20));
    assertThat(third.next(0)).isEqualTo(10);
  }

  @Test
  void aTableThatWasCopiedSinceLosesNoLaterChange() {
    ChangeCounter counter =
        new ChangeCounter(
            new SyncSplit.Log(at(10), 5, Map.of("s.a", 3L), 1, 0), TABLES, List.of(at(50), at(0)));
    counter.reach(at(50));

    assertThat(counter.next(0)).isEqualTo(6);
  }

  @Test
  void aBinlogFileWithMoreDigitsComesLater() {
    assertThat(new LogPosition("1", "log.1000000", 4))
        .isGreaterThan(new LogPosition("1", "log.999999", 900));
  }

  @Test
  void stateOfAnUnknownVersionIsRefused() {
    assertThatThrownBy(() -> new SyncSplit.SplitCodec().deserialize(99, new byte[0]))
        .hasMessageContaining("version 99");
  }

  private static SyncSplit.Log saved(ChangeCounter counter) throws IOException {
    SyncSplit.SplitCodec codec = new SyncSplit.SplitCodec();
    return (SyncSplit.Log)
        codec.deserialize(codec.getVersion(), codec.serialize(counter.snapshot(1)));
  }

  private static LogPosition at(long offset) {
    return new LogPosition("", "", offset);
  }

  private static LoggedTable table(String name) {
    return new LoggedTable(
        new TableSchema(
            new TableName("", "s", name), List.of(), List.of(), List.of(), "", List.of()),
        Set.of(),
        Set.of(),
        Set.of());
  }
}
