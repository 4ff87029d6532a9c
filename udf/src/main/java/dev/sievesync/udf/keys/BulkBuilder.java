package dev.sievesync.udf.keys;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Gathers one {@link Bulk} whose length is not known beforehand. */
public final class BulkBuilder {
  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
  private @Nullable ScratchFile file;

  public void append(byte[] bytes, int start, int length) throws IOException {
    buffer.write(bytes, start, length);
    if (buffer.size() > Bulk.LARGEST_IN_HEAP) {
      spill();
    }
  }

  public Bulk build() throws IOException {
    return file == null ? Bulk.of(buffer.toByteArray()) : new Bulk.InFile(spill());
  }

  private ScratchFile spill() throws IOException {
    if (file == null) {
      file = new ScratchFile();
    }
    file.append(buffer.toByteArray(), buffer.size());
    buffer.reset();
    return file;
  }
}
