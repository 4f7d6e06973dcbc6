package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.wire.Words;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Logs;
import io.zeph.tests.world.Task;
import io.zeph.tests.world.World;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** One bad device, controller or writer to the topics must not hurt the other owners' results. */
class HostilePartiesTest extends Fleet {
  @Test
  void wholeLogsCopiedToEveryPartitionAfterTheQueryEnded_nothingRunsAgain() {
    List<Device> devices = enrol(3, PUBLIC);
    launch(TOTALS);
    launch("CREATE STREAM events AS SELECT level" + MINUTES);
    report(0, devices);
    world.submit(id -> new Command.Terminate(id, "q"));
    List<Logs.Message> rows = world.logs().of(world.topics().results());

    Topics topics = world.topics();
    for (String topic : List.of(topics.records(), topics.replies(), topics.commands())) {
      int partitions = topic.equals(topics.commands()) ? 1 : world.partitions();
      for (Logs.Message message : world.logs().of(topic)) {
        for (int partition = 0; partition < partitions; partition++) {
          world.logs().append(new Logs.Message(topic, partition, message.key(), message.value()));
        }
      }
    }
    world.restartAll();
    settle(1);

    assertThat(world.rows("events")).hasSize(3);
    assertThat(world.logs().of(topics.results())).isEqualTo(rows);
    assertThat(world.catalog().running()).map(CatalogEntry.Query::name).containsExactly("events");
  }

  @Test
  void tokenWithAnOversizedPayloadKey_rejectedAndTheRealOneOpensTheEvents() {
    List<Device> devices = enrol(1, PUBLIC);
    launch("CREATE STREAM q AS SELECT level" + MINUTES);
    host.crashBefore(
        bytes ->
            Broadcast.FORMAT.matches(bytes)
                && Broadcast.FORMAT.decode(bytes) instanceof Broadcast.Members);
    report(0, devices);
    Broadcast.Members members =
        (Broadcast.Members) Broadcast.FORMAT.decode(last(world.topics().requests()).value());
    Token token =
        new Token(
            members.plan(),
            members.tags().get(0).party(),
            minute(0),
            members.setHash(),
            new Nonce(1, 1),
            Words.EMPTY,
            List.of(List.of(Bytes.of(new byte[800_000]))),
            Bytes.EMPTY);
    MacKey key = channel(members.plan(), "s0");
    reply(
        Token.FORMAT.encodeTagged(
            token, (bytes, length) -> key.gmac(token.nonce(), bytes, length)));
    host.start();
    world.settle();

    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED))
        .isEqualTo(Map.of("malformed", 1L));
    assertThat(world.rows("q")).hasSize(1);
  }

  @Test
  void controllerDefersEveryWindowAndNeverAnswers_backfillWaitsForItOnce() {
    ControllerNode staller = world.addController();
    enrol(3, AT_LEAST_3);
    enrol(staller, 1, AT_LEAST_3, Map.of());
    for (int minute = 0; minute < 20; minute++) {
      report(minute, world.devices());
    }
    settle(19);
    staller.crash();
    launch(TOTALS + " WITH (START_TIME = '2025-03-01 12:00', END_TIME = '2025-03-01 12:20')");
    Bytes controller = world.catalog().stream("s3").orElseThrow().party().id();
    for (Logs.Message message : world.logs().of(world.topics().requests())) {
      Request request =
          RequestBatch.FORMAT.matches(message.value())
              ? RequestBatch.FORMAT.decodeTagged(message.value()).requests().get(0)
              : null;
      if (request != null && request.party().equals(controller)) {
        ReadyBatch deferred =
            new ReadyBatch(
                request.plan(),
                controller,
                request.window().start(),
                List.of(request.member()),
                null,
                true,
                0);
        reply(ReadyBatch.FORMAT.encodeTagged(deferred, channel(request.plan(), "s3")::hmac));
      }
    }
    world.runUntil(world.now() + SETTLED);

    assertThat(outcomes()).hasSize(20).containsOnly("7/3");
  }

  @Test
  void deviceSendsAWholeTickBackwards_givenUpOnAndTheOthersRelease() {
    List<Device> devices = enrol(4, AT_LEAST_3);
    launch(TOTALS);
    Device awkward = devices.get(3);

    Credentials real =
        host.host().change(world.now(), registry -> registry.credentials(awkward.id()));
    String idle = real.schemaYaml().replace("idle: absent", "idle: present");
    Device flusher =
        world.deviceFor(
            new Credentials(
                real.deployment(),
                real.stream(),
                0,
                0,
                real.master(),
                idle,
                List.of(),
                false,
                null,
                true),
            host);
    for (int i = 0; i < 700; i++) {
      flusher.flush();
    }
    Collections.reverse(flusher.advance(minute(1)).outbox());
    flusher.upload();
    report(0, devices.subList(0, 3));

    assertThat(outcomes()).containsExactly("7/3");
    assertThat(world.counted(ServerCounters.Event.STREAMS_EXCLUDED)).containsOnlyKeys("unusable");
  }

  @Test
  void ownerInventsTermsThatTheSchemaDoesNotOffer_leftOutAndTheFloorStays() {
    List<Device> honest = enrol(4, AT_LEAST_3);
    ControllerNode inventor = world.addController();
    String invented =
        SCHEMA.replace(
            "  - {name: priv,",
            "  - {name: all, option: aggregate, clients: [5], window: [1m]}\n  - {name: priv,");
    inventor.host().apply(world.now(), registry -> registry.registerSchema("schema", invented));
    enrol(inventor, 1, policy("{option: all, clients: 5, window: 1m}"), Map.of());
    launch(TOTALS);
    report(0, honest);
    settle(0);

    assertThat(outcomes()).containsExactly("15/4");
  }

  @Test
  void oneOwnersStreamsWouldOverflowTheTotal_eachOwnerKeepsOne() {
    enrol(3, AT_LEAST_3);
    PolicyText policy = PolicyText.of("policy", AT_LEAST_3);
    world.enrol(
        host,
        IntStream.range(0, 30)
            .mapToObj(i -> Enrolment.of("many", "m" + i, "Sensor").withPolicy(policy))
            .toList());

    assertThat(
            world
                .launch(
                    "CREATE STREAM q AS SELECT VAR_POP(level) FROM Sensor WINDOW TUMBLING (SIZE 10"
                        + " DAYS)")
                .message())
        .contains("4 of 33 matching streams");
  }

  @Test
  void deviceWithRawPayloads_isKeptOffANoisyRoster() {
    enrol(3, NOISY);
    enrol(
        2,
        "privacyPolicy: {level: {option: open}, steps: {option: noisy, clients: 3, window: 1m}}");

    assertThat(
            world
                .launch("CREATE STREAM q WITH (EPSILON = 1) AS SELECT SUM(steps)" + MINUTES)
                .message())
        .contains("3 of 5 matching streams");
  }

  @Test
  void manyRawEvents_allWrittenOnceAcrossStepsAndRestarts() {
    try (World busy =
        new World(5, SCHEMA.replace("maxEventsPerTick: 4", "maxEventsPerTick: 4000"), START)) {
      Device device =
          busy.enrol(busy.addController(), List.of(busy.enrolment("s0", PUBLIC))).get(0);
      busy.launch("CREATE STREAM q AS SELECT level" + MINUTES);
      for (int i = 0; i < 20_000; i++) {
        device.read(minute(0) + 3L * i, Map.of("level", i));
      }
      busy.runUntil(minute(1));
      device.advance(minute(1)).upload();
      for (int pass = 0; pass < 20; pass++) {
        for (Task task : busy.tasks()) {
          while (task.consume(busy.now())) {
            task.commit();
          }
          task.tick(busy.now());
          task.commit();
        }
        device.controller().step();
        busy.restartAll();
      }

      assertThat(busy.rows("q").stream().mapToInt(row -> row.get("level").asInt()).toArray())
          .isEqualTo(IntStream.range(0, 20_000).toArray());
    }
  }

  private MacKey channel(Bytes plan, String stream) {
    CatalogStream listing = world.catalog().stream(stream).orElseThrow();
    return MacKey.of(
        Channel.key(world.service().agreement(listing.owner().keys()), plan, listing.party().id()));
  }

  private void reply(byte[] message) {
    world.logs().append(world.topics().replies(), last(world.topics().replies()).key(), message);
  }

  private Logs.Message last(String topic) {
    List<Logs.Message> messages = world.logs().of(topic);
    return messages.get(messages.size() - 1);
  }
}
