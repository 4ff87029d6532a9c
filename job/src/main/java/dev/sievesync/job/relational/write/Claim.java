package dev.sievesync.job.relational.write;

import dev.sievesync.job.support.Digest;
import dev.sievesync.udf.change.Wire;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.problem.CannotContinueException;
import dev.sievesync.udf.row.Row;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * Says which source row a destination row came from. The owners table stores its bytes.
 *
 * @param source the source table, as {@link TableName#id} gives it
 * @param columns a digest of the columns that {@code identity} is of
 * @param identity the destination key's values and then the source key's, in that row's text
 */
record Claim(String source, String columns, Row identity) {
  private static final int VERSION = 1;

  /** Gives the claim of each of a route's rows. */
  static Function<Row, Claim> maker(Route route) {
    String source = route.source().name().id();
    String columns = columns(route);
    int[] indexes = indexes(route);
    return row -> new Claim(source, columns, row.project(indexes));
  }

  /** False once the route's key columns have been altered. */
  boolean isOf(Route route) {
    return columns.equals(columns(route));
  }

  private static String columns(Route route) {
    return Digest.of(
        IntStream.of(indexes(route))
            .mapToObj(route.layout()::get)
            .map(column -> column.name() + " " + column.type().kind())
            .toArray());
  }

  /** The claim's values at their indexes in the route's layout, with NULL in the others. */
  Row asRow(Route route) {
    List<Integer> indexes = IntStream.of(indexes(route)).boxed().toList();
    return identity.project(
        IntStream.range(0, route.layout().size()).map(indexes::indexOf).toArray());
  }

  private static int[] indexes(Route route) {
    return Stream.concat(route.key().stream(), route.sourceKey().stream())
        .mapToInt(Integer::intValue)
        .toArray();
  }

  byte[] encode() {
    DataOutputSerializer out = new DataOutputSerializer(64);
    try {
      out.writeByte(VERSION);
      out.writeUTF(source);
      out.writeUTF(columns);
      Wire.writeRow(identity, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.getCopyOfBuffer();
  }

  static Claim decode(byte[] bytes) {
    DataInputDeserializer in = new DataInputDeserializer(bytes);
    try {
      if (in.readByte() != VERSION) {
        throw new CannotContinueException(
            "The owners table was written by a later release. Run that release.");
      }
      return new Claim(in.readUTF(), in.readUTF(), Wire.readRow(in));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
