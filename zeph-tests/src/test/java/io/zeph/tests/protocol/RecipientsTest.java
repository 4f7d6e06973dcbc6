package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.config.KeyFile;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.query.internal.result.Release;
import io.zeph.query.internal.sealed.RowPart;
import io.zeph.query.internal.sealed.SealedRow;
import io.zeph.server.Recipient;
import io.zeph.server.RecipientDeserializer;
import io.zeph.server.internal.message.Generation;
import io.zeph.server.internal.message.Withheld;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.text.RecipientText;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.SerializationException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Results for one named recipient, under each way of releasing them. */
class RecipientsTest extends TrusteeFleet {
  @TempDir Path folder;
  private Recipient doctor;
  private Recipient stranger;

  @BeforeEach
  void makeKeys() {
    doctor = recipient("doctor.key");
    stranger = recipient("stranger.key");
  }

  @ParameterizedTest
  @CsvSource({"held, 3, '', 7", "aggr, 3, '', 7", "own, 1, GROUP BY STREAM_ID, 1"})
  void rows_openForTheRecipientAlone_alsoAfterARestart(
      String option, int owners, String grouping, long total) {
    List<Device> devices = new ArrayList<>(enrol(owners - 1, forDoctor(option)));
    ControllerNode slow = world.addController();
    devices.addAll(enrol(slow, 1, forDoctor(option), Map.of()));
    launch(query(grouping, doctor));
    slow.crashBefore(
        message ->
            Broadcast.FORMAT.matches(message)
                && Broadcast.FORMAT.decode(message) instanceof Broadcast.Members);
    trustees.get(2).crash();
    report(0, devices);
    world.restartAll();
    trustees.get(2).start();
    if (!slow.isUp()) {
      slow.start();
    }
    world.settle();

    JsonNode row = world.rows("q").get(0);
    assertThat(row.get("status").asText()).isEqualTo("sealed");
    assertThat(row.has("total")).isFalse();
    assertThat(anyCombinationOpens(sealedPart(row).parts().get(0).output().array()[0], List.of()))
        .isFalse();
    assertThat(stranger.open(bytes(row))).isEmpty();
    assertThat(doctor.open(bytes(row)).orElseThrow().fields())
        .containsEntry("status", "released")
        .containsEntry("total", total)
        .containsEntry("contributors", (long) owners);
  }

  @ParameterizedTest
  @CsvSource({"held, 3, ''", "aggr, 3, ''", "own, 1, GROUP BY STREAM_ID"})
  void swappedOrMissingRecipient_isRefusedByThePlannerAndByEachController(
      String option, int owners, String grouping) {
    List<Device> devices = enrol(owners, forDoctor(option));
    assertThat(world.launch(query(grouping, stranger)).message()).contains("wrong_recipient");
    assertThat(world.launch(TOTALS + " " + grouping).message()).contains("wrong_recipient");
    launch(query(grouping, doctor));
    host.crash();
    report(0, devices);
    Broadcast first = broadcasts(world.topics().requests()).get(0);
    Plan plan =
        Plan.FORMAT.decode(
            (first instanceof Broadcast.Assignment seating
                    ? seating.plan()
                    : ((Broadcast.SignedPlan) first).plan())
                .toArray());

    for (PublicKeys other : Arrays.asList(RecipientText.parse(stranger.publicKey()), null)) {
      assertThat(refusals(offerToHost(rewritten(plan, plan.setup(), other))))
          .hasSize(owners)
          .containsOnly(Refusal.WRONG_RECIPIENT);
    }
  }

  @Test
  void ownerWhoNeedsNoCrowdButARecipient_doesNotRelyOnTrusteesItDidNotName() {
    List<Device> devices = new ArrayList<>(enrol(4, HELD));
    devices.addAll(enrol(1, "recipient: " + doctor.publicKey() + "\n" + OWN));
    launch(query("", doctor));

    report(0, devices);

    assertThat(doctor.open(bytes(world.rows("q").get(0))).orElseThrow().fields())
        .containsEntry("total", 15L);
  }

  @Test
  void deserializer_opensOwnRows_andPassesOnWithheldRowsAndThoseOfOthers() {
    List<Device> devices = enrol(3, forDoctor("heldNoisy"));
    launch(query("", doctor).replace("WITH (", "WITH (EPSILON = 1, "));
    report(0, devices);
    settle(1);
    List<byte[]> rows = world.rows("q").stream().map(RecipientsTest::bytes).toList();

    try (RecipientDeserializer own = new RecipientDeserializer();
        RecipientDeserializer other = new RecipientDeserializer(stranger)) {
      assertThatThrownBy(() -> own.configure(Map.of(), false))
          .isInstanceOf(ConfigException.class)
          .hasMessageContaining("zeph.recipient.key.file");
      own.configure(
          Map.of("zeph.recipient.key.file", folder.resolve("doctor.key").toString()), false);

      assertThat(own.deserialize("results", rows.get(0)).fields())
          .containsKeys("total", "epsilon", "ci95");
      assertThat(own.deserialize("results", rows.get(1)).isWithheld()).isTrue();
      assertThat(other.deserialize("results", rows.get(0)).isSealed()).isTrue();
      assertThat(own.deserialize("results", null)).isNull();
      for (String damaged :
          List.of(
              "[",
              "{\"status\":\"sealed\",\"sealed\":\"?\"}",
              "{\"status\":\"sealed\",\"sealed\":\"WgE=\"}")) {
        assertThatThrownBy(() -> own.deserialize("results", Bytes.utf8(damaged).toArray()))
            .isInstanceOf(SerializationException.class);
      }
    }
  }

  @Test
  void rowThatIsSaidToFit_fitsAMessage_withTenThousandSeals() {
    List<Device> devices = enrol(3, forDoctor("held"));
    launch(query("", doctor));
    report(0, devices);
    SealedRow real = sealedPart(world.rows("q").get(0));
    RowPart part = real.parts().get(0);
    Generation generation =
        new Generation(
            part.plan(), plan(), real.source(), Map.of(), Withheld.POPULATION_BELOW_MINIMUM);
    int most =
        IntStream.iterate(10_000, parties -> parties + 1)
                .filter(parties -> !generation.sealedRowFits(parties, real.parts()))
                .findFirst()
                .orElseThrow()
            - 1;

    RowPart late =
        RowPart.of(
            part.plan(),
            new Release(part.output().array(), most, most, 1, List.of()),
            Collections.nCopies(most, part.sealedPads().get(0)));
    SealedRow full = new SealedRow(real.source(), Map.of(), window(0), most, List.of(part, late));

    assertThat(most).isGreaterThan(10_000);
    assertThat(full.toRow(world.bind(real.source().sql())).json().length())
        .isBetween(Topics.MAX_MESSAGE_BYTES - 10_000, Topics.MAX_MESSAGE_BYTES);
  }

  @Test
  void sealsOfAnotherWindow_doNotOpen() {
    List<Device> devices = enrol(3, forDoctor("held"));
    launch(query("", doctor));
    report(0, devices);
    SealedRow row = sealedPart(world.rows("q").get(0));
    SealedRow moved = new SealedRow(row.source(), row.labels(), window(1), 3, row.parts());

    assertThat(
            doctor.open(Bytes.utf8(moved.toRow(world.bind(row.source().sql())).json()).toArray()))
        .isEmpty();
  }

  @Test
  void queryThatCannotBeSealed_orAMistypedKey_isRefusedAsInput() {
    String key = doctor.publicKey();
    String with = " WITH (RECIPIENT = '" + key + "'";
    String mistyped =
        key.substring(0, 30) + (key.charAt(30) == 'A' ? 'B' : 'A') + key.substring(31);

    Map.of(
            "SELECT level FROM Sensor" + with + ")", "not single readings",
            TOTALS + with + ", VALUE_FORMAT = 'AVRO')", "are JSON",
            TOTALS.replace("AS total", "AS sealed") + with + ")", "another name",
            TOTALS + " WITH (RECIPIENT = '" + mistyped + "')", "mistyped",
            TOTALS + " WITH (RECIPIENT = '" + key.replace("-v1:", "-v2:") + "')",
                "format version 2")
        .forEach(
            (sql, cause) ->
                assertThatThrownBy(() -> world.bind(sql))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining(cause));
  }

  @Test
  void privateKeyInPlaceOfThePublicOne_isNotQuoted() throws IOException {
    String secret = Files.readString(folder.resolve("doctor.key")).strip();

    assertThatThrownBy(() -> enrol(1, "recipient: " + secret + "\n" + OWN))
        .hasMessageContaining("zeph recipient show")
        .hasMessageNotContaining(secret.substring(20, 30));
  }

  private Recipient recipient(String file) {
    KeyFile.create(folder.resolve(file), world.random());
    return Recipient.ofKeyFile(folder.resolve(file));
  }

  private String forDoctor(String option) {
    return ALL_THREE
        + "recipient: "
        + doctor.publicKey()
        + "\n"
        + policy(option.equals("aggr") ? "{option: aggr, clients: 3}" : option);
  }

  private static String query(String grouping, Recipient recipient) {
    return TOTALS + " " + grouping + " WITH (RECIPIENT = '" + recipient.publicKey() + "')";
  }

  private static SealedRow sealedPart(JsonNode row) {
    return SealedRow.FORMAT.decode(Base64.getDecoder().decode(row.get("sealed").asText()));
  }

  private static byte[] bytes(JsonNode row) {
    return Bytes.utf8(row.toString()).toArray();
  }
}
