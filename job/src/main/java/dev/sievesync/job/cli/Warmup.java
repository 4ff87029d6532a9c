package dev.sievesync.job.cli;

import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.Snapshot;
import java.lang.management.ManagementFactory;
import java.security.GeneralSecurityException;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/**
 * Uses each library whose first use is slow, in the order in which a run needs them. A run gives
 * this to a second core, which would idle while the first reads the arguments and the job file.
 */
final class Warmup {
  /** As in a login to PostgreSQL, and enough to have the JVM compile the hashing. */
  private static final int SCRAM_ROUNDS = 4096;

  private Warmup() {}

  static void run() {
    LogFile.startLog4j();
    hashPassword();
    // Jackson, for the ledger.
    Snapshot.fromJson(Snapshot.at(LogPosition.NONE).toJson());
    // JMX, for Flink's memory metrics.
    ManagementFactory.getPlatformMBeanServer();
  }

  private static void hashPassword() {
    try {
      SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
          .generateSecret(
              new PBEKeySpec(
                  "not anyone's password".toCharArray(), new byte[16], SCRAM_ROUNDS, 256));
    } catch (GeneralSecurityException e) {
      // A login that needs the algorithm will say that this JVM lacks it.
    }
  }
}
