package io.zeph.party.internal.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.shared.InvalidInputException;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresSettingsTest {
  private static PostgresSettings at(String url) {
    return new PostgresSettings(url, "zeph", () -> "hunter2", "ledger", Duration.ofSeconds(1));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:postgresql://db/zeph?user=zeph&password=hunter2",
        "jdbc:postgresql://db/zeph?sslpassword=hunter2",
        "jdbc:postgresql://zeph:hunter2@db/zeph",
        "postgres://zeph:hunter2@db/zeph",
        "host=db hunter2"
      })
  void urlWithASecret_isRefusedUnquoted(String url) {
    assertThatThrownBy(() -> at(url))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "localhost |",
        "127.0.0.1:5432,[::1]:5433 |",
        "db.example.org | verify-full",
        "localhost,db.example.org:5432 | verify-full",
        "127.0.0.1.example.org | verify-full"
      })
  void tls_isVerifiedBeyondLoopback(String hosts, String mode) {
    PostgresSettings settings = at("jdbc:postgresql://" + hosts + "/zeph?sslkey=k");

    assertThat(settings.properties().getProperty("sslmode")).isEqualTo(mode);
    assertThat(settings).hasToString("ledger at postgresql://" + hosts + "/zeph");
  }
}
