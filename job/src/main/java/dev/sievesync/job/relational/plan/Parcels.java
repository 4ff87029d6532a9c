package dev.sievesync.job.relational.plan;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.flink.util.InstantiationUtil;

/**
 * The bytes in which an {@link Assignment} reaches the operators. A thousand tables take a while to
 * deserialize, so the operators of one process share the result.
 */
public final class Parcels {
  private static final Map<String, WeakReference<Assignment>> OPENED = new HashMap<>();

  private Parcels() {}

  /** For any process. */
  public static byte[] pack(Assignment assignment) throws IOException {
    return remember(InstantiationUtil.serializeObjectAndCompress(assignment), assignment);
  }

  /** For this process alone, and for as long as the caller keeps the assignment. */
  public static byte[] lend(Assignment assignment) {
    return remember(UUID.randomUUID().toString().getBytes(US_ASCII), assignment);
  }

  public static synchronized Assignment open(byte[] parcel) {
    WeakReference<Assignment> opened = OPENED.get(DigestUtils.sha256Hex(parcel));
    Assignment assignment = opened == null ? null : opened.get();
    if (assignment != null) {
      return assignment;
    }
    try {
      Assignment read =
          InstantiationUtil.decompressAndDeserializeObject(
              parcel, Assignment.class.getClassLoader());
      remember(parcel, read);
      return read;
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  private static synchronized byte[] remember(byte[] parcel, Assignment assignment) {
    OPENED.values().removeIf(other -> other.get() == null);
    OPENED.put(DigestUtils.sha256Hex(parcel), new WeakReference<>(assignment));
    return parcel;
  }
}
