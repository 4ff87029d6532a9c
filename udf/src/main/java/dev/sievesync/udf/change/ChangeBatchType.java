package dev.sievesync.udf.change;

import java.io.IOException;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** Tells Flink how to serialize a {@link ChangeBatch}, so that it never falls back on Kryo. */
public final class ChangeBatchType extends TypeInformation<ChangeBatch> {
  private static final long serialVersionUID = 1L;

  @Override
  public TypeSerializer<ChangeBatch> createSerializer(SerializerConfig config) {
    return new CodecSerializer<>(new BatchCodec());
  }

  @Override
  public Class<ChangeBatch> getTypeClass() {
    return ChangeBatch.class;
  }

  @Override
  public boolean isBasicType() {
    return false;
  }

  @Override
  public boolean isTupleType() {
    return false;
  }

  @Override
  public boolean isKeyType() {
    return false;
  }

  @Override
  public int getArity() {
    return 1;
  }

  @Override
  public int getTotalFields() {
    return 1;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof ChangeBatchType;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ChangeBatchType;
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  @Override
  public String toString() {
    return "ChangeBatch";
  }

  /** The form of a batch between operators. */
  public static final class BatchCodec extends Codec<ChangeBatch> {
    private static final long serialVersionUID = 1L;

    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public void write(ChangeBatch batch, DataOutputView out) throws IOException {
      out.writeInt(batch.route());
      out.writeInt(batch.lane());
      out.writeBoolean(batch.origin() == ChangeBatch.Origin.LOG);
      Wire.writeChanges(batch.changes(), out);
    }

    @Override
    public ChangeBatch read(DataInputView in) throws IOException {
      return new ChangeBatch(
          in.readInt(),
          in.readInt(),
          in.readBoolean() ? ChangeBatch.Origin.LOG : ChangeBatch.Origin.COPY,
          Wire.readChanges(in));
    }
  }
}
