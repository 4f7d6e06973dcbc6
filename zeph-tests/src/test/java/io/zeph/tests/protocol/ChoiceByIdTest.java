package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.server.internal.catalog.Entry;
import io.zeph.tests.world.Device;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An analyst cannot name the streams of an exact total. */
class ChoiceByIdTest extends Fleet {
  private static final String BUT_ONE = " WHERE STREAM_ID <> 's3'";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "STREAM_ID <> 's3'",
        "stream_id IN ('s0', 's1', 's2')",
        "STREAM_ID NOT BETWEEN 's3' AND 's4'",
        "STREAM_ID = 'nobody yet'",
        "region = 'north' OR NOT (region IS NULL AND STREAM_ID >= 's3') GROUP BY region"
      })
  void exactTotal_isRefused(String condition) {
    enrol(4, AT_LEAST_3);

    Entry.Outcome outcome = world.launch(TOTALS + " WHERE " + condition);

    assertThat(outcome.verdict()).isEqualTo(Entry.Verdict.REFUSED);
    assertThat(outcome.message()).contains("cannot choose its streams by STREAM_ID");
  }

  @Test
  void noise_excusesItOnlyForOwnersWithABudget() {
    enrol(4, NOISY);
    enrol(1, AT_LEAST_3);

    Entry.Outcome outcome = world.launch(TOTALS + BUT_ONE + " WITH (EPSILON = 1)");
    report(0, world.devices());

    assertThat(outcome.message()).contains("3 of 4 matching streams qualify");
    assertThat(outcomes()).singleElement().asString().endsWith("/3");
  }

  @Test
  void singleStreams_canBeNamed() {
    List<Device> devices = enrol(4, OWN);

    launch(TOTALS + BUT_ONE + " GROUP BY STREAM_ID");
    report(0, devices);

    assertThat(outcomes()).containsExactlyInAnyOrder("1/1", "2/1", "4/1");
  }
}
