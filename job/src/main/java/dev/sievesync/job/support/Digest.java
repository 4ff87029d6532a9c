package dev.sievesync.job.support;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/** A short and stable hash. Stored names are made of it. */
public final class Digest {
  private Digest() {}

  public static String of(Object... parts) {
    return DigestUtils.sha256Hex(Stream.of(parts).map(Object::toString).collect(joining("\0")))
        .substring(0, 12);
  }
}
