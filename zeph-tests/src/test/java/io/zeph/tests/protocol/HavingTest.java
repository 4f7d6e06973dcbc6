package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.cli.internal.config.KeyFile;
import io.zeph.server.Recipient;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.tests.world.Device;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which rows HAVING writes, and what controllers check of an expression. */
class HavingTest extends LateFleet {
  @Test
  void windowThatDoesNotPass_hasNoRow_andIsNotRunAgain() {
    List<Device> devices = enrol(4, AT_LEAST_3);
    launch(first(3, FINAL) + " HAVING SUM(level) > 10");
    report(0, devices.subList(0, 3));
    report(1, devices);
    settle(2);
    retry(0, 1);
    pass(MINUTE);

    assertThat(outcomesOf(0)).isEmpty();
    assertThat(outcomes()).containsExactly("15/4", "records_missing");
  }

  @Test
  void withheldRow_isFollowedByAFilteredOne_whenItsWindowRecovers() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(first(1, FINAL) + " HAVING total > 10");
    settle(0);
    upload(0, devices);
    pass(MINUTE);

    assertThat(field("status")).containsExactly("withheld", "filtered");
    assertThat(field("total")).containsOnly("");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "total = 63 | released filtered | 0 1",
        "total > 100 | released | 0",
        "total <> 63 | released filtered released | 0 1 2",
        "total < 0 | '' | ''",
        "total = 63 WITH (FILTERED_ROWS = MARK) | filtered released filtered | 0 1 2"
      })
  void revisions_countFromTheFirstThatIsWritten_andAreTakenBack(
      String having, String statuses, String revisions) {
    List<Device> devices = enrol(9, AT_LEAST_3);
    launch(first(1, CHANGES) + " HAVING " + having);
    report(0, devices.subList(0, 3));
    settle(0);
    upload(0, devices.subList(3, 6));
    pass(10 * MINUTE);
    world.restartAll();
    upload(0, devices.subList(6, 9));
    pass(10 * MINUTE);

    assertThat(String.join(" ", field("status"))).isEqualTo(statuses);
    assertThat(String.join(" ", field("revision"))).isEqualTo(revisions);
  }

  @Test
  void sealedRow_isJudgedOnlyByItsRecipient(@TempDir Path folder) {
    Path key = folder.resolve("key");
    KeyFile.create(key, world.random());
    Recipient recipient = Recipient.ofKeyFile(key);
    List<Device> devices = enrol(4, AT_LEAST_3);
    launch(
        first(2, FINAL).replace("SUM(level)", "SUM(level) * 2")
            + " HAVING total > 20 WITH (RECIPIENT = '"
            + recipient.publicKey()
            + "')");
    report(0, devices.subList(0, 3));
    report(1, devices);

    assertThat(field("status")).containsExactly("sealed", "sealed");
    assertThat(world.rows("q"))
        .map(row -> recipient.open(row.toString().getBytes(StandardCharsets.UTF_8)).orElseThrow())
        .map(row -> row.isFiltered() + " " + row.fields().get("total"))
        .containsExactly("true null", "false 30");
  }

  @Test
  void explain_doesNotTakeAWindowAsFree_whereAGroupMayHaveNoRow() {
    List<Device> north = enrol(host, 3, AT_LEAST_3, Map.of("region", "north"));
    enrol(host, 3, AT_LEAST_3, Map.of("region", "south"));
    launch(first(1, FINAL) + " GROUP BY region HAVING total > 10");
    report(0, north);
    settle(0);

    String again =
        first(1, FINAL).replace(" q ", " other ")
            + " WHERE region = 'north' WITH (START_TIME = '"
            + START
            + "')";
    assertThat(Explained.of(world, again).get("outcome")).isEqualTo("uncertain");
    assertThat(Explained.of(world, again + " HAVING total > 0").get("having")).contains("spent");
  }

  @Test
  void attributeOnlyInHaving_needsConsent() {
    enrol(3, "privacyPolicy: {level: {option: aggr, clients: 3, window: 1m}}");

    assertThat(world.launch(TOTALS + " HAVING SUM(steps) > 0").message())
        .contains("attribute_private");
  }

  @Test
  void like_choosesStreams_andMetadataInAnExpressionIsCheckedByControllers() {
    List<Device> devices = new ArrayList<>(enrol(host, 1, OWN, Map.of("region", "south")));
    devices.addAll(enrol(host, 1, OWN, Map.of("region", "north")));
    launch(
        "CREATE STREAM q AS SELECT SUM(level) * CASE region WHEN 'north' THEN 10 END AS total"
            + MINUTES
            + " WHERE region LIKE 'n_r%' GROUP BY STREAM_ID");
    report(0, devices);

    assertThat(outcomes()).containsExactly("20/1");
    assertThat(broadcasts(world.topics().requests()))
        .filteredOn(Broadcast.SignedPlan.class::isInstance)
        .isNotEmpty()
        .map(each -> Plan.FORMAT.decode(((Broadcast.SignedPlan) each).plan().toArray()).filter())
        .allMatch(
            filter ->
                filter.matches("s1", Map.of("region", "north"))
                    && !filter.matches("s1", Map.of("region", "norway")));
  }
}
