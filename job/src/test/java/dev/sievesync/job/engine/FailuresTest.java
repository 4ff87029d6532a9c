package dev.sievesync.job.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.jdbc.Failures;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailuresTest {
  @ParameterizedTest
  @CsvSource({
    "08S01, 0",
    "08006, 0",
    "08004, 1040",
    "42000, 1203",
    "HY000, 1205",
    "40001, 1213",
    "HY000, 1412",
    "70100, 1927",
    "40P01, 0",
    "55P03, 0",
    "25P03, 0",
    "57P01, 0",
    "57P05, 0",
    "53300, 0",
    "55006, 0"
  })
  void anOutagePassesAndBlamesNoRow(String state, int code) {
    SQLException failure = new SQLException("", state, code);

    assertThat(Failures.mayPass(new IllegalStateException(failure))).isTrue();
    assertThat(Failures.isAboutData(failure)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "28000, 1045",
    "42000, 1142",
    "HY000, 1290",
    "HY000, 1114",
    "08S01, 1153",
    "28P01, 0",
    "42501, 0",
    "25006, 0",
    "08004, 0",
    "57P04, 0",
    "53100, 0"
  })
  void aRefusalIsFinalAndBlamesNoRow(String state, int code) {
    SQLException failure = new SQLException("", state, code);

    assertThat(Failures.mayPass(failure)).isFalse();
    assertThat(Failures.isAboutData(failure)).isFalse();
  }

  @Test
  void anUntrustedCertificateIsFinal() {
    assertThat(
            Failures.mayPass(
                new SQLException("", "08S01", new IOException(new CertificateException()))))
        .isFalse();
  }
}
