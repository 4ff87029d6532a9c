package dev.sievesync.job.engine.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.testing.Outcome;
import dev.sievesync.udf.problem.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlServerEngineTest {
  @Test
  void itIsRefusedAsASourceWithNoConnection(@TempDir Path folder) throws IOException {
    String job =
        Files.writeString(
                folder.resolve("job.yaml"),
                """
                name: j
                source: {url: "jdbc:sqlserver://127.0.0.1:1;databaseName=shop"}
                destination: {url: "jdbc:postgresql://127.0.0.1:1/dw"}
                objects: [{SchemaName: dbo}]
                """)
            .toString();
    String cause = "SQL Server can only be a destination";
    Outcome.of("validate", "--offline", job).refused(cause, "Flink CDC connector");
    Outcome.of("validate", job).refused(cause);
    Outcome.of("run", job).refused(cause);
  }

  @Test
  void theUrlIsReadAsTheDriverReadsIt() {
    SqlServerUrl url = SqlServerUrl.of(endpoint("//db:1433;database={a;b};socketTimeout=5000"));
    assertThat(url.database()).isEqualTo("a;b");
    assertThat(url.silenceLimit()).hasSeconds(5);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "//db",
        "//db;accessToken=hush",
        "//me:hush@db;databaseName=d",
        "//me:hush@db:1;databaseName=d",
        "//db;databaseName={d;password=hush",
        "db;databaseName=d",
        "//db;databaseName=d;socketTimeout=hush"
      })
  void aMalformedUrlIsRefusedAndShowsNoSecret(String rest) {
    assertThatThrownBy(() -> SqlServerUrl.of(endpoint(rest)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("databaseName=DATABASE")
        .hasMessageNotContaining("hush")
        .hasNoCause();
  }

  @ParameterizedTest
  @CsvSource({
    "1222, S00045, true, false",
    "1222, S0051, true, false",
    "40613, S0001, true, false",
    "3906, S0002, true, false",
    "40143, S0001, true, false",
    "49918, S0001, true, false",
    "49920, S0001, true, false",
    "2628, S0001, false, true",
    "9002, S0002, false, false",
    "229, S0005, false, false"
  })
  void failuresAreToldApartByTheirNumber(
      int number, String state, boolean passes, boolean aboutData) {
    SQLException failure = Failures.about("t", new SQLException("", state, number));
    assertThat(Failures.mayPass(failure)).isEqualTo(passes);
    assertThat(Failures.isAboutData(failure)).isEqualTo(aboutData);
  }

  @ParameterizedTest
  @CsvSource({
    "'', true",
    "([a] IS NOT NULL AND [b] IS NOT NULL), true",
    "([c] IS NOT NULL), false",
    "([a]>(0)), false"
  })
  void aFilteredIndexIsAKeyOnlyIfItLeavesOutJustNulls(String filter, boolean isKey) {
    assertThat(
            new SqlServerUniqueIndex("i", false, false, filter, List.of("a", "b")).coversEveryKey())
        .isEqualTo(isKey);
  }

  private static Endpoint endpoint(String rest) {
    return new Endpoint("destination", "jdbc:sqlserver:" + rest, "", "");
  }
}
