package dev.sievesync.job.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.config.JobFile;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalClusterTest {
  private static final String JOB =
      """
      name: shop
      source: {url: "jdbc:mysql://127.0.0.1:1", user: a, password: b}
      destination: {url: "jdbc:mysql://127.0.0.1:2", user: a, password: b}
      objects: [{DBName: shop}]
      """;

  @TempDir Path home;

  @ParameterizedTest
  @CsvSource({"'', 404", "'flink: {rest.bind-port: 0}', 200"})
  void flinksRestApiIsServedOnlyIfTheJobNamesAPort(String setting, int status) throws Exception {
    Path file = Files.writeString(home.resolve("job.yaml"), JOB + setting);
    try (LocalCluster cluster = new LocalCluster(JobFile.read(file))) {
      HttpRequest jobs =
          HttpRequest.newBuilder(cluster.flink().getRestAddress().get().resolve("/jobs")).build();

      assertThat(
              HttpClient.newHttpClient()
                  .send(jobs, HttpResponse.BodyHandlers.discarding())
                  .statusCode())
          .isEqualTo(status);
    }
  }
}
