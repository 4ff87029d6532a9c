package dev.sievesync.job.redis.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sievesync.job.redis.client.Reply;
import dev.sievesync.job.runtime.report.Difference;
import dev.sievesync.udf.keys.Bulk;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Compares and shows parts of values, which may be too large for the heap. */
final class Contents {
  private static final int LONGEST_READ = 64 << 10;
  private static final int LONGEST_SHOWN = 200;

  private Contents() {}

  static boolean areSame(Reply one, Reply other) throws IOException {
    if (one instanceof Reply.Value && other instanceof Reply.Value) {
      return identity(one).equals(identity(other));
    }
    if (!(one instanceof Reply.Items && other instanceof Reply.Items)) {
      return one.equals(other);
    }
    if (one.items().size() != other.items().size()) {
      return false;
    }
    for (int i = 0; i < one.items().size(); i++) {
      if (!areSame(one.items().get(i), other.items().get(i))) {
        return false;
      }
    }
    return true;
  }

  /** A string's bytes, or the digest of a long one. */
  static ByteBuffer identity(Reply string) throws IOException {
    Bulk bulk = string.bulk();
    if (bulk.length() <= LONGEST_READ) {
      return ByteBuffer.wrap(bulk.bytes());
    }
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      bulk.writeTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
      return ByteBuffer.wrap(digest.digest());
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  static @Nullable String showIfAny(@Nullable Reply reply) {
    return reply == null || reply.isNull() ? null : show(reply);
  }

  static String show(Reply reply) {
    if (reply instanceof Reply.Items several) {
      String all =
          several.items().stream().limit(LONGEST_SHOWN).map(Contents::show).collect(joining(" "));
      return all.length() > 2 * LONGEST_SHOWN ? all.substring(0, 2 * LONGEST_SHOWN) + "..." : all;
    }
    Bulk bulk = reply.bulk();
    return bulk.length() <= LONGEST_READ
        ? show(bulk.bytes())
        : show(bulk.head(LONGEST_SHOWN)) + "... (" + bulk.length() + " bytes)";
  }

  static String show(byte[] bytes) {
    return Difference.show(bytes, !Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes));
  }
}
