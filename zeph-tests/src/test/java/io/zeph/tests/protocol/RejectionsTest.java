package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.controller.internal.Registry;
import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.RejectionNotice;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Logs;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A controller refuses what the transformer would set aside, and hears of all else that is. */
class RejectionsTest extends Fleet {
  private static final int NOTES = 254;

  RejectionsTest() {
    super(
        with(
            with(SCHEMA, "metadataAttributes", NOTES, "{name: m%03d, type: [string, optional]}"),
            "streamAttributes",
            1000,
            "{name: a%d, type: boolean, optional: true}"));
  }

  private static String with(String schema, String list, int count, String item) {
    return schema.replace(
        list + ":\n",
        IntStream.range(0, count)
            .mapToObj(i -> "  - " + item.formatted(i) + "\n")
            .collect(Collectors.joining("", list + ":\n", "")));
  }

  @Test
  void enrol_withMoreMetadataThanTheTransformerTakes_isRefused() {
    assertThatThrownBy(() -> enrol(host, 1, AT_LEAST_3, notes(NOTES, "x")))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("66,294 characters of metadata", "20,000");
  }

  @Test
  void changes_upToTheEncodedSize_reachTheCatalogAndBeyondItAreRefused() {
    Map<String, String> most = notes(76, "語");
    enrol(host, 1, AT_LEAST_3, most);
    world.settle();
    assertThat(world.catalog().stream("s0").orElseThrow().metadata()).isEqualTo(most);
    assertThatThrownBy(() -> change(registry -> registry.setMetadata("s0", notes(77, "x"))))
        .hasMessageContaining("characters of metadata");

    assertThatThrownBy(
            () -> {
              while (true) {
                change(registry -> registry.replaceDevice("s0", null, null));
              }
            })
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("bytes of devices, columns");
    change(registry -> registry.setPolicy("s0", PolicyText.PRIVATE));

    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED)).isEmpty();
    assertThat(world.catalog().stream("s0").orElseThrow().policy().choices()).isEmpty();
  }

  @Test
  void annotation_ofAnotherOwnersStream_isShownToItsSenderAlone() {
    enrol(1, AT_LEAST_3);
    world.settle();
    ControllerNode other = world.addController();

    world.enrol(other, List.of(Enrolment.of("latecomer", "s0", "Sensor")));
    world.settle();
    world.restartAll();

    assertThat(rejections(other)).containsExactly("annotation stream_taken");
    assertThat(rejections(host)).isEmpty();
  }

  @Test
  void records_fromAClockThatIsAhead_giveOneNoticeThatLapses() {
    Device device = enrol(1, AT_LEAST_3).get(0);

    for (int minute = 200; minute < 205; minute++) {
      fill(device, minute);
    }
    device.upload();
    world.settle();

    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED).get("from_the_future"))
        .isGreaterThan(1);
    assertThat(world.logs().of(world.topics().requests()))
        .filteredOn(message -> RejectionNotice.FORMAT.matches(message.value()))
        .hasSize(1);
    assertThat(rejections(host)).containsExactly("record from_the_future");
    world.jumpTo(minute(8 * 24 * 60));
    assertThat(rejections(host)).isEmpty();
  }

  @Test
  void order_underACertificateThatOnlyTheServerKnowsIsRevoked_isShown() {
    enrol(1, AT_LEAST_3);
    world.settle();
    world.revoke("s0");

    change(registry -> registry.deleteStream("s0"));

    assertThat(rejections(host)).contains("order untrusted_certificate");
  }

  @Test
  void notice_countsOnlyIfSignedAndOfTheLatestAnnotation() {
    enrol(1, AT_LEAST_3);
    world.settle();
    Bytes controller = world.catalog().stream("s0").orElseThrow().party().id();
    long latest = world.now() * 1000 + 999;
    RejectionNotice unsigned =
        new RejectionNotice(controller, "s0", latest, "flood", 0, Bytes.EMPTY);
    RejectionNotice notice = unsigned.signed(world.topics().deployment(), world.service().keys());

    deliver(unsigned);
    assertThat(rejections(host)).isEmpty();
    deliver(notice);
    assertThat(rejections(host)).containsExactly("annotation flood");

    world.runUntil(world.now() + MINUTE);
    change(registry -> registry.setPolicy("s0", PolicyText.PRIVATE));
    deliver(notice);
    assertThat(rejections(host)).isEmpty();
  }

  private void deliver(RejectionNotice notice) {
    int partition = world.service().partitions().ofController(notice.controller());
    world
        .logs()
        .append(
            new Logs.Message(
                world.topics().requests(), partition, "", RejectionNotice.FORMAT.encode(notice)));
    world.settle();
  }

  private void change(Consumer<Registry> change) {
    host.host().apply(world.now(), change);
    world.settle();
  }

  private List<String> rejections(ControllerNode node) {
    return node
        .host()
        .inspect(world.now(), reports -> reports.stream("s0"))
        .orElseThrow()
        .rejections()
        .stream()
        .map(each -> each.subject() + " " + each.reason())
        .toList();
  }

  private static Map<String, String> notes(int count, String letter) {
    return IntStream.range(0, count)
        .boxed()
        .collect(Collectors.toMap("m%03d"::formatted, i -> letter.repeat(256)));
  }
}
