package io.zeph.controller.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.zeph.controller.ControllerConfig;
import io.zeph.controller.PrivacyController;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.party.internal.journal.JournalLog;
import io.zeph.party.internal.kafka.KafkaShell;
import io.zeph.party.internal.kafka.PartyClients;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.message.Token;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class KafkaShellTest extends ShellFixture {

  @Test
  void awaitOutbox_returnsOnceThePartitionIsJoinedAndTheAnnotationSent() {
    try (Deployment zeph = new Deployment(folder);
        KafkaShell shell = start(zeph)) {
      enrolAnn(zeph);
      shell.awaitOutbox();

      assertThat(zeph.host.positions()).isEqualTo(Map.of(0, 40L));
      assertThat(producer.history())
          .extracting(sent -> sent.topic() + "/" + sent.key())
          .containsExactly("zeph.records/meter");
      assertThat(shell.health().size().streams()).isOne();
    }
  }

  @Test
  void brokerRefusing_isNamedAndTheAnnotationFollowsLater() {
    producer.sendException = new TopicAuthorizationException(Set.of("zeph.records"));
    try (Deployment zeph = new Deployment(folder);
        KafkaShell shell = start(zeph)) {
      enrolAnn(zeph);

      assertThatThrownBy(shell::awaitOutbox)
          .hasMessageContaining("not yet published")
          .hasMessageContaining("broker:9092 denies access");
      assertThat(shell.health().isReady()).isFalse();
      producer.sendException = null;
      await().until(() -> producer.history().size() == 1 && shell.health().isReady());
    }
  }

  @Test
  void journalDown_holdsBackTheReplyToAChange_andItsAnnotation() {
    AtomicBoolean down = new AtomicBoolean(true);
    try (Deployment zeph = new Deployment(folder)) {
      zeph.restartWith(journalThatIs(down));
      try (KafkaShell shell = start(zeph)) {
        assertThatThrownBy(shell::awaitOutbox).hasMessageContaining("the journal is down");
        enrolAnn(zeph);
        assertThatThrownBy(shell::awaitOutbox).hasMessageContaining("the journal is down");
        assertThat(producer.history()).isEmpty();

        down.set(false);

        await().until(() -> producer.history().size() == 1 && shell.health().isReady());
      }
    }
  }

  @Test
  void requests_areAnsweredBeforeThePositionMoves() {
    try (Deployment zeph = new Deployment(folder)) {
      Server server =
          zeph.plan(zeph.enrol("home", 3, Deployment.policy(Deployment.AGGREGATE))).build();
      zeph.send(server.announcement());
      List<byte[]> messages = List.of(server.request(0, Deployment.hour(0)));
      zeph.host.follow(Map.of(0, 0L));
      consumer.schedulePollTask(
          () -> {
            for (int offset = 0; offset < messages.size(); offset++) {
              consumer.addRecord(
                  new ConsumerRecord<>(REQUESTS.topic(), 0, offset, null, messages.get(offset)));
            }
          });
      producer.sendException = new KafkaException("down");
      try (KafkaShell shell = start(zeph)) {
        await().until(() -> !shell.health().isReady());
        assertThat(zeph.host.positions()).isEqualTo(Map.of(0, 0L));
        producer.sendException = null;

        await().until(() -> producer.history().size() == 1);
        assertThat(ReadyBatch.FORMAT.decodeTagged(producer.history().get(0).value()).refusal())
            .isNull();
      }
    }
  }

  @Test
  void maskedTokens_waitUntilTheBacklogIsRead() {
    try (Deployment zeph = new Deployment(folder)) {
      Server server =
          zeph.plan(zeph.enrol("home", 3, Deployment.HELD)).withTrustee("council").publish();
      zeph.host.follow(Map.of(0, 37L));
      BiConsumer<Long, byte[]> add =
          (offset, message) ->
              consumer.addRecord(new ConsumerRecord<>(REQUESTS.topic(), 0, offset, null, message));
      consumer.schedulePollTask(() -> add.accept(37L, server.request(0, Deployment.hour(0))));
      consumer.schedulePollTask(() -> add.accept(38L, server.request(0, Deployment.hour(1))));
      consumer.schedulePollTask(() -> add.accept(39L, server.members(Deployment.hour(0))));

      try (KafkaShell unused = start(zeph)) {
        await().until(() -> producer.history().size() == 3);
      }

      assertThat(MaskedToken.FORMAT.decodeTagged(producer.history().get(2).value()).windowStart())
          .isEqualTo(Deployment.hour(1).start());
      assertThat(zeph.count("tokens_issued")).isOne();
    }
  }

  @Test
  void open_silentBroker_isNamedAndTheLedgerIsReleased() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Deployment zeph = new Deployment(folder.resolve("other"))) {
      String address = "localhost:" + silent.getLocalPort();
      ControllerConfig config =
          ControllerConfig.builder()
              .bootstrapServers(address)
              .dataDirectory(folder)
              .issuerCertificate(Pem.encodeCertificate(zeph.issuer.certificate()))
              .serviceCertificate(Pem.encodeCertificate(zeph.serviceCertificate()))
              .clock(Clock.fixed(Deployment.at(0), ZoneOffset.UTC))
              .brokerTimeout(Duration.ofMillis(200))
              .build();

      assertThatThrownBy(() -> PrivacyController.open(config))
          .hasMessageStartingWith("cannot reach the Kafka broker at " + address);
      LedgerFiles.open(folder).close();
    }
  }

  @Test
  void settings_passThroughButCannotWeakenTheProtocol() {
    Map<String, Object> given =
        Map.of(
            "sasl.mechanism",
            "PLAIN",
            "isolation.level",
            "read_uncommitted",
            "acks",
            "0",
            "consumer.client.id",
            "reader",
            "linger.ms",
            3);

    assertThat(PartyClients.consumer(given))
        .containsAllEntriesOf(
            Map.of(
                "sasl.mechanism",
                "PLAIN",
                "isolation.level",
                "read_committed",
                "client.id",
                "reader"))
        .doesNotContainKey("acks");
    assertThat(PartyClients.producer(given, Duration.ZERO))
        .containsAllEntriesOf(Map.of("sasl.mechanism", "PLAIN", "acks", "all", "linger.ms", 3))
        .doesNotContainKey("client.id");
  }

  @Test
  void token_waitsForItsJournalEntry() {
    AtomicBoolean down = new AtomicBoolean();
    try (Deployment zeph = new Deployment(folder)) {
      zeph.restartWith(journalThatIs(down));
      Server server =
          zeph.plan(zeph.enrol("home", 3, Deployment.policy(Deployment.AGGREGATE))).build();
      List<byte[]> messages = new ArrayList<>(server.announcement());
      IntStream.range(0, 3)
          .forEach(member -> messages.add(server.request(member, Deployment.hour(0))));
      messages.add(server.members(Deployment.hour(0), 0, 1, 2));
      zeph.host.follow(Map.of(0, 0L));
      consumer.schedulePollTask(
          () -> {
            down.set(true);
            for (int offset = 0; offset < messages.size(); offset++) {
              consumer.addRecord(
                  new ConsumerRecord<>(REQUESTS.topic(), 0, offset, null, messages.get(offset)));
            }
          });

      try (KafkaShell shell = start(zeph)) {
        await().until(() -> !shell.health().isReady());
        assertThat(producer.history()).isEmpty();

        down.set(false);

        await()
            .until(
                () ->
                    producer.history().stream()
                            .filter(sent -> Token.FORMAT.matches(sent.value()))
                            .count()
                        == 3);
      }
    }
  }

  private static JournalLog journalThatIs(AtomicBoolean down) {
    return new JournalLog() {
      private long end;

      @Override
      public long append(String ledger, List<Bytes> records) {
        if (down.get()) {
          throw new ZephException("the journal is down");
        }
        return end++;
      }

      @Override
      public long end(String ledger) {
        return end;
      }

      @Override
      public void read(String ledger, long from, long until, Reader reader) {}
    };
  }
}
