package dev.sievesync.job.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.HttpURLConnection;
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
      HttpClient client = HttpClient.newHttpClient();

      // It is unavailable until Flink has elected its leader.
      int answer =
          await()
              .until(
                  () -> client.send(jobs, HttpResponse.BodyHandlers.discarding()).statusCode(),
                  code -> code != HttpURLConnection.HTTP_UNAVAILABLE);

      assertThat(answer).isEqualTo(status);
    }
  }
}
