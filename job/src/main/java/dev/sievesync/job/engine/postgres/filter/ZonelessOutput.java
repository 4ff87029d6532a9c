package dev.sievesync.job.engine.postgres.filter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Passes on what the driver writes, less the TimeZone setting of its start-up packet. */
final class ZonelessOutput extends OutputStream {
  private static final int HEADER_BYTES = 8;
  private static final short PROTOCOL_MAJOR_VERSION = 3;

  private final OutputStream out;

  ZonelessOutput(OutputStream out) {
    this.out = out;
  }

  @Override
  public void write(int oneByte) throws IOException {
    out.write(oneByte);
  }

  /** The driver buffers its output, so the packet comes whole and alone. */
  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    byte[] message = Arrays.copyOfRange(bytes, offset, offset + length);
    out.write(isStartUp(message) ? withoutZone(message) : message);
  }

  @Override
  public void flush() throws IOException {
    out.flush();
  }

  @Override
  public void close() throws IOException {
    out.close();
  }

  /** Only this packet starts with its own length and then the protocol's version. */
  private static boolean isStartUp(byte[] message) {
    ByteBuffer header = ByteBuffer.wrap(message);
    return message.length > HEADER_BYTES
        && header.getInt() == message.length
        && header.getShort() == PROTOCOL_MAJOR_VERSION;
  }

  private static byte[] withoutZone(byte[] packet) {
    String[] fields =
        new String(packet, HEADER_BYTES, packet.length - HEADER_BYTES, ISO_8859_1).split("\0", -1);
    StringBuilder kept = new StringBuilder(new String(packet, 0, HEADER_BYTES, ISO_8859_1));
    for (int i = 0; !fields[i].isEmpty(); i += 2) {
      if (!fields[i].equals("TimeZone")) {
        kept.append(fields[i]).append('\0').append(fields[i + 1]).append('\0');
      }
    }
    byte[] shorter = kept.append('\0').toString().getBytes(ISO_8859_1);
    ByteBuffer.wrap(shorter).putInt(shorter.length);
    return shorter;
  }
}
