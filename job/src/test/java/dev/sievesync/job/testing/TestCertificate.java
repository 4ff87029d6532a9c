package dev.sievesync.job.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A self-signed certificate for 127.0.0.1, in a key store that also serves as a trust store. */
public record TestCertificate(Path store) {
  public static final String PASSWORD = "secret";

  public static TestCertificate create(Path store) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
    command.addAll(
        List.of(
            "-genkeypair -alias server -keyalg EC -dname CN=test -ext san=ip:127.0.0.1"
                .split(" ", -1)));
    command.addAll(List.of("-storepass", PASSWORD, "-keystore", store.toString()));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    return new TestCertificate(store);
  }

  /**
   * Writes {@code server.crt} and {@code server.key} for the folder's owner, and returns the first.
   */
  public Path installIn(Path folder) throws Exception {
    KeyStore keys = KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
    writePem(
        folder.resolve("server.key"),
        "PRIVATE KEY",
        keys.getKey("server", PASSWORD.toCharArray()).getEncoded());
    return writePem(
        folder.resolve("server.crt"), "CERTIFICATE", keys.getCertificate("server").getEncoded());
  }

  private static Path writePem(Path file, String label, byte[] content) throws IOException {
    Files.writeString(
        file,
        "-----BEGIN %s-----\n%s\n-----END %s-----\n"
            .formatted(label, Base64.getMimeEncoder().encodeToString(content), label));
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    return Files.setOwner(file, Files.getOwner(file.getParent()));
  }
}
