package dev.sievesync.udf.change;

import dev.sievesync.udf.problem.CannotContinueException;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;

/** The versioned binary form of an immutable value. */
public abstract class Codec<T> implements SimpleVersionedSerializer<T>, Serializable {
  private static final long serialVersionUID = 1L;

  public abstract void write(T value, DataOutputView out) throws IOException;

  public abstract T read(DataInputView in) throws IOException;

  @Override
  public final byte[] serialize(T value) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(256);
    write(value, out);
    return out.getCopyOfBuffer();
  }

  @Override
  public final T deserialize(int version, byte[] serialized) throws IOException {
    return read(version, new DataInputDeserializer(serialized));
  }

  /** A codec that has had earlier versions reads those here. */
  public T read(int version, DataInputView in) throws IOException {
    requireVersion(version);
    return read(in);
  }

  public final void requireVersion(int version) {
    if (version != getVersion()) {
      throw new CannotContinueException(
          "The saved state has version %d of %s, and this release reads version %d. Run the release that wrote it, or a later one."
              .formatted(version, getClass().getSimpleName(), getVersion()));
    }
  }
}
