package io.zeph.benchmarks.e2e;

import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.deployment.TopicReader;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.controller.PrivacyController;
import io.zeph.producer.Outcome;
import io.zeph.producer.ProducerGroup;
import io.zeph.producer.Reading;
import io.zeph.producer.ZephProducer;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.schema.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * The whole of Zeph in this process, with a transformer's default settings. The parties share one
 * host, and workloads that follow each other share their owners.
 */
final class ZephSide implements AutoCloseable {
  private final Path folder;
  private final LocalDeployment zeph;
  private final PrivacyController host;
  private final Arrivals arrivals;

  ZephSide(Path folder, int parties) {
    this.folder = folder;
    zeph =
        LocalDeployment.start(
            DeploymentFolder.create(folder.resolve("zeph"), "benchmark", null), config -> config);
    host = PrivacyController.open(zeph.controllerConfig("host").parties(parties).build());
    arrivals = new Arrivals(zeph.kafka(), zeph.topics().results());
  }

  /** Runs {@code atEnd} while the producers and all else are still in memory. */
  Measurement measure(Workload workload, Runnable atEnd) throws IOException, InterruptedException {
    try (ProducerGroup group =
        ZephProducer.builder(folder.resolve(workload.name()))
            .kafkaProperties(zeph.kafka())
            .clock(zeph.clock())
            .eventTime()
            .maxBlock(Duration.ofMinutes(1))
            .gapLimit(Duration.ofMillis(Workload.WINDOW_MILLIS))
            .openGroup()) {
      List<ZephProducer> producers = enrol(workload, group);
      if (workload.live()) {
        play(workload.warmUp(), producers);
      }
      Measurement measurement = play(workload, producers);
      atEnd.run();
      return measurement;
    }
  }

  @Override
  public void close() {
    arrivals.close();
    host.close();
    zeph.close();
  }

  private List<ZephProducer> enrol(Workload workload, ProducerGroup group) {
    Schema schema = workload.application().schema();
    zeph.registerSchema(schema.name(), schema.yaml());
    host.registerSchema(schema.name(), schema.yaml());
    PolicyText policy = PolicyText.of("policy", workload.application().policy());
    Map<String, String> metadata = new HashMap<>();
    schema.metadata().forEach(each -> metadata.put(each.name(), each.symbols().get(0)));
    List<Enrolment> enrolments =
        IntStream.range(0, workload.producers())
            .mapToObj(i -> Enrolment.of(workload.owner(i), workload.stream(i), schema.name()))
            .map(each -> each.withPolicy(policy).withMetadata(metadata))
            .toList();
    Map<String, String> credentials = zeph.enrol(host, enrolments);
    return IntStream.range(0, workload.active())
        .mapToObj(i -> group.open(Objects.requireNonNull(credentials.get(workload.stream(i)))))
        .toList();
  }

  private Measurement play(Workload workload, List<ZephProducer> producers)
      throws IOException, InterruptedException {
    Playback playback = new Playback(workload, zeph.clock().millis());
    launch(playback);
    try (TopicReader records = TopicReader.fromNow(zeph.kafka(), zeph.topics().records())) {
      StreamsCpu cpu = new StreamsCpu(playback);
      playback.play(
          zeph::advanceClockTo,
          playback.end() + (workload.live() ? Playback.TAIL_MILLIS : 0),
          time -> {
            cpu.onTime(time);
            send(workload, producers, time);
          });
      RowCheck check = new RowCheck(workload, true);
      List<Long> times = arrivals.await(playback, workload.rows(workload.producers()), check);
      check.verify(playback);
      for (BoundQuery query : workload.application().queries()) {
        zeph.await(
            "the query to end",
            1,
            () -> zeph.analyst().isRunning(Application.nameOf(query)) ? 0 : 1);
      }
      return Measurement.of(
          playback, times, cpu.microsPerRecord(), bytesPerReading(workload, records));
    }
  }

  /** Returns once the controllers hold the plans, and have agreed on their keys. */
  private void launch(Playback playback) {
    Workload workload = playback.workload();
    long plans = acceptedPlans() + workload.rows(workload.producers()) / workload.windows();
    for (BoundQuery query : workload.application().queries()) {
      zeph.analyst()
          .backfill(
              Application.nameOf(query),
              "query",
              query.sql(),
              Instant.ofEpochMilli(playback.border(0)),
              Instant.ofEpochMilli(playback.end()));
    }
    zeph.await("the controllers to accept the plans", plans, this::acceptedPlans);
    // The host answers this only when it has finished with the plans.
    host.schemas();
  }

  private long acceptedPlans() {
    return host.counters().events().getOrDefault("plans_accepted", 0L);
  }

  private static void send(Workload workload, List<ZephProducer> producers, long time) {
    Reading reading = producers.get(0).newReading();
    for (int producer = 0; producer < producers.size(); producer++) {
      long[] values = workload.reading(producer, time);
      for (int i = 0; i < values.length; i++) {
        reading.setEncoded(i, values[i]);
      }
      Outcome outcome = producers.get(producer).add(time, reading);
      if (outcome != Outcome.ACCEPTED) {
        throw new IllegalStateException("a reading was not added: " + outcome);
      }
    }
  }

  /** From one record, as the broker has it. */
  private static double bytesPerReading(Workload workload, TopicReader records) {
    while (true) {
      for (byte[] message : records.poll(workload.stream(0))) {
        if (CipherRecord.FORMAT.matches(message)
            && isOrdinary(CipherRecord.FORMAT.decodeTagged(message))) {
          long tickMillis = workload.application().schema().tickMillis();
          return (double) message.length * Workload.READING_EVERY_MILLIS / tickMillis;
        }
      }
    }
  }

  private static boolean isOrdinary(CipherRecord record) {
    return record.head().live() > record.tail().live() && record.link().isEmpty();
  }
}
