package dev.sievesync.job.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalClusterTest {
  @TempDir Path home;

  @ParameterizedTest
  @CsvSource({"'', 404", "'flink: {rest.bind-port: 0}', 200"})
  void flinksRestApiIsServedOnlyIfTheJobNamesAPort(String setting, int status) throws Exception {
    try (LocalCluster cluster = new LocalCluster(ServerlessJob.in(home, setting))) {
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
