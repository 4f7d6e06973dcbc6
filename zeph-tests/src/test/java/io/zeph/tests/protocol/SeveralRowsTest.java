package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.config.KeyFile;
import io.zeph.server.Recipient;
import io.zeph.tests.world.Device;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What EXPLAIN and a recipient make of a window that has several rows. */
class SeveralRowsTest extends Fleet {
  private static final String NOON =
      " WITH (START_TIME = '2025-03-01 12:00', END_TIME = '2025-03-01 12:01')";
  private static final String AGAIN = "SELECT SUM(level)" + MINUTES + NOON + OWN_RUN;

  @Test
  void explain_takesAWithheldWindowAsSpentOnceItHasRecovered() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(TOTALS + NOON);
    settle(0);
    assertThat(Explained.of(world, AGAIN).get("outcome")).isEqualTo("released");

    reportLate(devices);

    assertThat(outcomes()).containsExactly("records_missing", "7/3");
    assertThat(Explained.of(world, AGAIN).get("withheld"))
        .isEqualTo("every window (interval_spent)");
  }

  @Test
  void explain_doesNotTakeOneGroupsRevisionForAnotherGroup() {
    List<Device> north = enrol(host, 6, AT_LEAST_3, Map.of("region", "north"));
    enrol(host, 3, AT_LEAST_3, Map.of("region", "south"));
    launch(TOTALS + NOON + " GROUP BY region EMIT CHANGES");
    report(0, north.subList(0, 3));
    settle(0);
    reportLate(north.subList(3, 6));

    assertThat(outcomes()).containsExactlyInAnyOrder("7/3", "63/6", "records_missing");
    assertThat(Explained.of(world, AGAIN + " WHERE region = 'south'").get("outcome"))
        .isEqualTo("uncertain");
  }

  @Test
  void explain_saysTheLatePeriodThatHolds_andWhetherRowsAreRevised() {
    Explained plain = Explained.of(world, AGAIN);
    Explained capped = Explained.of(world, AGAIN + " WITH (LATE_PERIOD = '30d') EMIT CHANGES");
    Explained none = Explained.of(world, AGAIN + " WITH (LATE_PERIOD = '0s') EMIT CHANGES");

    assertThat(plain.get("late period")).startsWith("2d, ");
    assertThat(plain.get("emit")).startsWith("final");
    assertThat(capped.get("late period")).startsWith("7d (this server's maxLatePeriod)");
    assertThat(capped.get("emit")).endsWith("revise a released row");
    assertThat(none.get("emit")).endsWith("no row is revised");
  }

  @Test
  void recipient_opensEveryPartOfARevision_andKeepsItsNotes(@TempDir Path folder) {
    KeyFile.create(folder.resolve("key"), world.random());
    Recipient doctor = Recipient.ofKeyFile(folder.resolve("key"));
    List<Device> devices = enrol(6, "recipient: " + doctor.publicKey() + "\n" + AT_LEAST_3);
    launch(TOTALS + " WITH (RECIPIENT = '" + doctor.publicKey() + "') EMIT CHANGES");
    report(0, devices.subList(0, 3));
    settle(0);
    reportLate(devices.subList(3, 6));

    assertThat(
            world.rows("q").stream().filter(row -> row.has("sealed")).map(row -> open(doctor, row)))
        .containsExactly(
            "\"revision\":0,\"contributors\":3,\"expected\":6,\"total\":7}",
            "\"revision\":1,\"contributors\":6,\"expected\":6,\"total\":63}");
  }

  private void reportLate(List<Device> devices) {
    devices.forEach(device -> fill(device, 0));
    devices.forEach(Device::upload);
    settle(5);
  }

  private static String open(Recipient recipient, JsonNode row) {
    String json =
        recipient.open(row.toString().getBytes(StandardCharsets.UTF_8)).orElseThrow().json();
    return json.substring(json.indexOf("\"revision"));
  }
}
