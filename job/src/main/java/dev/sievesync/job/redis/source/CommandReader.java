package dev.sievesync.job.redis.source;

import dev.sievesync.udf.keys.Bulk;
import dev.sievesync.udf.keys.Command;
import dev.sievesync.udf.keys.KeyBatch;
import dev.sievesync.udf.keys.Step;
import dev.sievesync.udf.keys.StreamPosition;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.util.RedisInputStream;

/** Reads the stream's commands with their offsets, and ends batches between transactions. */
final class CommandReader {
  private static final int BUFFER_BYTES = 64 << 10;
  private static final int LINE_END_BYTES = 2;

  private final RedisInputStream in;
  private final Batcher batcher;
  private final String replicationId;
  private long offset;
  private int database;
  private boolean inTransaction;

  CommandReader(InputStream input, StreamPosition start, Batcher batcher) {
    in = new RedisInputStream(input, BUFFER_BYTES);
    this.batcher = batcher;
    replicationId = start.replicationId();
    offset = start.offset();
    database = start.database();
  }

  /** Ends only by throwing. */
  void run() throws IOException, InterruptedException {
    while (true) {
      Command command = readCommand();
      switch (command.name()) {
        case "select" -> database = (int) command.get(1).number();
        case "multi" -> inTransaction = true;
        case "exec" -> inTransaction = false;
        case "ping", "replconf" -> {}
        default -> batcher.add(Step.read(database, offset, command));
      }
      if (inTransaction ? batcher.isOverfull() : (batcher.isFull() || in.available() == 0)) {
        batcher.send(
            inTransaction ? KeyBatch.Kind.LOG_UNFINISHED : KeyBatch.Kind.LOG,
            new StreamPosition(replicationId, offset, database));
      }
    }
  }

  private Command readCommand() throws IOException {
    int count = (int) readLength('*');
    List<Bulk> arguments = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      long length = readLength('$');
      arguments.add(Bulk.read(in, length));
      in.readNullCrLf();
      offset += length + LINE_END_BYTES;
    }
    return new Command(arguments);
  }

  private long readLength(char type) throws IOException {
    if (in.readByte() != type) {
      throw new IOException("The source's stream has no command at offset " + offset);
    }
    long length = in.readLongCrLf();
    offset += 1 + digits(length) + LINE_END_BYTES;
    return length;
  }

  private static int digits(long number) {
    int digits = 1;
    for (long left = number; left >= 10; left /= 10) {
      digits++;
    }
    return digits;
  }
}
