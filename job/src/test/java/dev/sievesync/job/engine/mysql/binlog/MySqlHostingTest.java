package dev.sievesync.job.engine.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MySqlHostingTest {
  @ParameterizedTest
  @CsvSource({
    "basedir, /rdsdbbin/mysql-8.0.35.R2/, parameter group",
    "aurora_version, 3.05.2, parameter group",
    "version, 8.0.31-google, database flags",
    "aad_auth_only, OFF, server parameters",
    "rds_release_date, 20230630, instance's parameters"
  })
  void aManagedServerGetsNoAdviceThatItForbids(String variable, String value, String place) {
    MySqlHosting hosting = MySqlHosting.of(Map.of(variable, value));

    assertThat(
            List.of(
                hosting.howToSet("binlog_format", "ROW"),
                hosting.howToStartWith("log_replica_updates", "ON")))
        .allSatisfy(
            advice -> assertThat(advice).contains(place).doesNotContain("SET GLOBAL", "--"));
    assertThat(hosting.howToTurnTheBinlogOn()).doesNotContain("--");
  }
}
