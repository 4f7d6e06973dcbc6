package io.zeph.benchmarks.e2e;

import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.producer.ProducerGroup;
import io.zeph.producer.Reading;
import io.zeph.producer.ZephProducer;
import io.zeph.server.internal.sql.BoundQuery;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.schema.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The whole of Zeph in this process. Each producer has a controller with its own keys; they share
 * one host, which has one thread, one ledger file and one Kafka client.
 */
final class ZephSide {
  /** Past windows that are run first, for the key agreements and the compiler. */
  private static final int PAST_WINDOWS = 3;

  /** Holds the past windows, which are sent all at once. */
  private static final long OUTBOX_BYTES = 1L << 30;

  private final Workload workload;
  private final List<ZephProducer> producers = new ArrayList<>();

  private ZephSide(Workload workload) {
    this.workload = workload;
  }

  static Measurement measure(Workload workload, Path folder)
      throws IOException, InterruptedException {
    try (LocalDeployment zeph =
            LocalDeployment.start(
                DeploymentFolder.create(folder.resolve("zeph"), "benchmark", null));
        ProducerGroup group =
            ZephProducer.builder(folder.resolve("devices"))
                .kafkaProperties(zeph.kafka())
                .eventTime()
                .outboxBytes(OUTBOX_BYTES)
                .gapLimit(Duration.ofMillis(Workload.WINDOW_MILLIS))
                .openGroup();
        Arrivals arrivals = new Arrivals(zeph.kafka(), zeph.topics().results())) {
      ZephSide side = new ZephSide(workload);
      side.enrol(zeph, group);
      long past = Workload.nextBorder() - (PAST_WINDOWS + 3) * Workload.WINDOW_MILLIS;
      long pastEnd = past + PAST_WINDOWS * Workload.WINDOW_MILLIS;
      for (long time = past; time < pastEnd; time += Workload.READING_EVERY_MILLIS) {
        side.send(time);
      }
      side.producers.forEach(producer -> producer.advanceTo(Instant.ofEpochMilli(pastEnd)));
      group.flush().join();
      side.launch(zeph, past, pastEnd);
      side.awaitEnd(zeph);

      long start = Workload.nextBorder();
      side.launch(zeph, start, workload.endOf(start));
      StreamsCpu cpu = new StreamsCpu(workload, start);
      workload.play(
          start,
          time -> {
            cpu.onTime(time);
            side.send(time);
          });
      side.awaitEnd(zeph);
      arrivals.awaitQuiet();
      long ticks =
          workload.windows()
              * Workload.WINDOW_MILLIS
              / workload.application().schema().tickMillis();
      return new Measurement(
          arrivals.latencies(workload, start, true), cpu.microsPer(ticks * workload.active()));
    }
  }

  private void enrol(LocalDeployment zeph, ProducerGroup group) {
    Schema schema = workload.application().schema();
    zeph.registerSchema(schema.name(), schema.yaml());
    PolicyText policy = PolicyText.of("policy", workload.application().policy()).withBackfill();
    Map<String, String> metadata = new HashMap<>();
    schema.metadata().forEach(each -> metadata.put(each.name(), each.symbols().get(0)));
    List<Enrolment> enrolments =
        IntStream.range(0, workload.producers())
            .mapToObj(Workload::id)
            .map(
                id -> Enrolment.of(id, id, schema.name()).withPolicy(policy).withMetadata(metadata))
            .toList();
    Map<String, String> credentials = zeph.enrol(zeph.controller(), enrolments);
    for (int i = 0; i < workload.active(); i++) {
      producers.add(group.open(Objects.requireNonNull(credentials.get(Workload.id(i)))));
    }
  }

  private void launch(LocalDeployment zeph, long from, long until) {
    for (BoundQuery query : workload.application().queries()) {
      zeph.analyst()
          .backfill(
              Application.nameOf(query),
              "query",
              query.sql(),
              Instant.ofEpochMilli(from),
              Instant.ofEpochMilli(until));
    }
  }

  private void awaitEnd(LocalDeployment zeph) throws InterruptedException {
    for (BoundQuery query : workload.application().queries()) {
      while (zeph.analyst().isRunning(Application.nameOf(query))) {
        Optional<ZephException> failure = zeph.transformer().failure();
        if (failure.isPresent()) {
          throw failure.get();
        }
        Thread.sleep(500);
      }
    }
  }

  private void send(long time) {
    Reading reading = producers.get(0).newReading();
    for (int producer = 0; producer < producers.size(); producer++) {
      long[] values = workload.reading(producer, time);
      for (int i = 0; i < values.length; i++) {
        reading.setEncoded(i, values[i]);
      }
      producers.get(producer).add(time, reading);
    }
  }
}
