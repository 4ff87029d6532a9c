package dev.sievesync.job.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EndpointTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:mysql://db?password=hunter2",
        "jdbc:mysql://db?password2=${A}hunter2",
        "jdbc:mysql://db?password=${A};hunter2",
        "jdbc:mysql://(host=db,password=hunter2)",
        "jdbc:mysql://me:hunter2@db",
        "jdbc:mysql://me:${A}@hunter2@db",
        "jdbc:postgresql://db/a?password=${A}&sslpassword=hunter2",
        "jdbc:postgresql://db/a?azure.clientSecret=hunter2",
        "jdbc:sqlserver://db;databaseName=a;accessToken=hunter2",
        "jdbc:sqlserver://db;keyStoreSecret = {hunter2};",
        "jdbc:sqlserver://db;keyVaultProviderClientKey=hunter2",
        "rediss://:hunter2@db"
      })
  void aSecretInTheUrlIsFoundAndNeverShown(String url) {
    Endpoint endpoint = new Endpoint("source", url, "", "");

    assertThat(endpoint.hasLiteralSecret()).isTrue();
    assertThat(endpoint.toString()).contains("db").doesNotContain("hunter2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:mysql://db:3306?password=${A}&sslMode=REQUIRED",
        "jdbc:mysql://me:${A}@db:3306",
        "jdbc:postgresql://db:5432/a?user=me@tenant",
        "jdbc:sqlserver://db:1433;password=${A};user=me@tenant;accessToken={${B}};",
        "jdbc:sqlserver://db;clientKey=/etc/key.pem"
      })
  void aReferenceIsNoSecret(String url) {
    assertThat(new Endpoint("source", url, "me", "${C}").hasLiteralSecret()).isFalse();
  }
}
