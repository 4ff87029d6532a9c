package dev.sievesync.job.engine.postgres.wal;

import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LogReader;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.udf.row.TableName;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;

/** A slot's reader on a thread of its own, with the positions that it has given. */
public final class SlotReading implements LogReader.Listener, AutoCloseable {
  final List<LogPosition> positions = new CopyOnWriteArrayList<>();
  final List<LogEvent.RowChange> changes = new CopyOnWriteArrayList<>();
  final List<TableName> abandoned = new CopyOnWriteArrayList<>();

  /** For each change, the position that a checkpoint would hold just after it. */
  final List<LogPosition> atChanges = new CopyOnWriteArrayList<>();

  private final LogReader reader;
  private final FutureTask<Void> task;

  public SlotReading(Slot slot, LogPosition from) {
    this(slot, from, LogPosition.NONE);
  }

  SlotReading(Slot slot, LogPosition from, LogPosition since) {
    reader = slot.reader(from, Collections.nCopies(slot.tables().size(), since));
    task =
        new FutureTask<>(
            () -> {
              reader.run(this);
              return null;
            });
    new Thread(task, "reading").start();
  }

  @Override
  public void accept(LogEvent event) {
    if (event instanceof LogEvent.Boundary boundary) {
      positions.add(boundary.position());
    } else if (event instanceof LogEvent.RowChange change) {
      atChanges.add(last());
      changes.add(change);
    }
  }

  @Override
  public void abandon(TableName table, String cause) {
    abandoned.add(table);
  }

  LogPosition last() {
    return positions.get(positions.size() - 1);
  }

  /** Throws the reader's failure if that comes first. */
  public void await(Callable<Boolean> condition) throws Exception {
    Patience.await().until(() -> task.isDone() || condition.call());
    if (task.isDone()) {
      task.get();
    }
  }

  SlotReading until(LogPosition end) throws Exception {
    await(() -> !positions.isEmpty() && last().compareTo(end) >= 0);
    return this;
  }

  @Override
  public void close() {
    reader.stop();
    Patience.await().until(task::isDone);
  }
}
