package io.zeph.controller.internal;

import io.zeph.controller.Enrolment;
import io.zeph.party.internal.kafka.Brokers;
import io.zeph.party.internal.kafka.KafkaShell;
import io.zeph.shared.internal.kafka.KafkaFailures;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.io.TempDir;

/** The base of tests that drive a host's shell against Kafka's mock clients. */
public abstract class ShellFixture {
  static final TopicPartition REQUESTS = new TopicPartition("zeph.requests", 0);

  @TempDir protected Path folder;

  final MockConsumer<byte[], byte[]> consumer =
      new MockConsumer<>("earliest") {
        @Override
        public synchronized OptionalLong currentLag(TopicPartition partition) {
          return OptionalLong.empty();
        }
      };
  protected final MockProducer<String, byte[]> producer =
      new MockProducer<>(true, null, new StringSerializer(), new ByteArraySerializer());

  protected KafkaShell start(Deployment zeph) {
    consumer.updateEndOffsets(Map.of(REQUESTS, 40L));
    return KafkaShell.start(
        zeph.host,
        new Brokers(
            consumer,
            producer,
            KafkaFailures.of(Map.of("bootstrap.servers", "broker:9092")),
            REQUESTS.topic(),
            1,
            Duration.ofMillis(100)),
        Clock.fixed(Deployment.at(0), ZoneOffset.UTC));
  }

  protected static void enrolAnn(Deployment zeph) {
    zeph.issuance.enrol(zeph.host, List.of(Enrolment.of("ann", "meter", "Meter")), zeph.now);
  }
}
