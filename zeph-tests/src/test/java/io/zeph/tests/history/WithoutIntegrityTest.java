package io.zeph.tests.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.reader.Totals;
import org.junit.jupiter.api.Test;

class WithoutIntegrityTest extends Archive {
  @Override
  String schema() {
    return SCHEMA.replace("integrity: true", "integrity: false");
  }

  @Test
  void totals_areGiven_butNotCalledVerified() {
    upload(0, 100);

    Totals totals = level(0, 100);

    assertThat(totals.sum("level").longValue()).isEqualTo(expected(0, 100));
    assertThat(totals.isVerified()).isFalse();
  }
}
