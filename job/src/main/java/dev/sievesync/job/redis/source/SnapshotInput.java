package dev.sievesync.job.redis.source;

import static java.util.Objects.requireNonNull;

import com.moilioncircle.redis.replicator.io.RedisInputStream;
import com.moilioncircle.redis.replicator.util.CRC64;
import dev.sievesync.udf.keys.Bulk;
import dev.sievesync.udf.keys.BulkBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The library's input, made to record a value as a DUMP payload while the library skips over it.
 * The library's own way holds the value in the heap twice.
 */
final class SnapshotInput extends RedisInputStream {
  private static final int BUFFER_BYTES = 64 << 10;

  private @Nullable BulkBuilder payload;
  private int recordedUpTo;
  private long checksum;

  SnapshotInput(InputStream input) {
    super(input, BUFFER_BYTES);
  }

  void beginPayload(int type) throws IOException {
    payload = new BulkBuilder();
    checksum = 0;
    recordedUpTo = head;
    keep(new byte[] {(byte) type}, 0, 1);
  }

  Bulk endPayload(int version) throws IOException {
    keep(buf, recordedUpTo, head - recordedUpTo);
    keep(new byte[] {(byte) version, (byte) (version >> 8)}, 0, 2);
    keep(CRC64.longToByteArray(checksum), 0, Long.BYTES);
    Bulk built = requireNonNull(payload).build();
    payload = null;
    return built;
  }

  private void keep(byte[] bytes, int start, int length) throws IOException {
    checksum = CRC64.crc64(bytes, start, length, checksum);
    requireNonNull(payload).append(bytes, start, length);
  }

  @Override
  protected void fill() throws IOException {
    if (payload != null) {
      keep(buf, recordedUpTo, tail - recordedUpTo);
      recordedUpTo = 0;
    }
    super.fill();
  }

  /** The library would copy each skipped part for listeners, of which there are none. */
  @Override
  public long skip(long length) throws IOException {
    return skip(length, false);
  }

  /** All that has not been read, with what is already in the buffer. */
  InputStream rest() {
    return new SequenceInputStream(new ByteArrayInputStream(buf, head, tail - head), in);
  }
}
