package io.zeph.benchmarks.restore;

import io.zeph.benchmarks.trustees.Report;
import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.producer.Outcome;
import io.zeph.producer.ProducerGroup;
import io.zeph.producer.Reading;
import io.zeph.producer.ZephProducer;
import io.zeph.server.Analyst;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** The stored past: half-hourly readings of the smart-meter example. */
record Month(Instant start) {
  static final String CHECK = "Recount";

  private static final int HOMES = 1200;

  /**
   * The homes that are counted again. Key agreement among all would keep one host busy for a
   * minute.
   */
  private static final int SAMPLE = 40;

  private static final int DAYS = 30;
  private static final Duration TICK = Duration.ofMinutes(30);
  private static final int TICKS_A_DAY = 48;
  private static final String START_FILE = "start";
  private static final String TOTAL =
      "SELECT SUM(kwh) AS total FROM SmartMeter"
          + " WINDOW TUMBLING (SIZE 30 MINUTES, GRACE PERIOD 5 SECONDS) WHERE tariff = 'ToU';";

  /** Makes a deployment that has stored 30 days, unless the folder holds one already. */
  static Month in(Path folder, boolean sumsOnly) throws IOException {
    Path file = folder.resolve(START_FILE);
    if (!Files.exists(file)) {
      Month month =
          new Month(Instant.now().truncatedTo(ChronoUnit.DAYS).minus(DAYS, ChronoUnit.DAYS));
      try (LocalDeployment zeph =
          LocalDeployment.start(DeploymentFolder.create(folder, "benchmark", null))) {
        month.store(zeph, sumsOnly);
        LiveMeters.enrol(zeph);
      }
      Files.writeString(file, month.start().toString());
    }
    return new Month(Instant.parse(Files.readString(file)));
  }

  /** Asks for a past half hour that nobody has asked for, and returns its true total. */
  BigDecimal launchCheck(Analyst analyst) {
    int tick = analyst.launches(CHECK).size();
    analyst.backfill(CHECK, "query", TOTAL, timeOf(tick), timeOf(tick + 1));
    return BigDecimal.valueOf(
        IntStream.range(0, SAMPLE).mapToLong(home -> wattHours(home, tick)).sum(), 3);
  }

  private void store(LocalDeployment zeph, boolean sumsOnly) throws IOException {
    Path example = Path.of(System.getProperty("zeph.root", "."), "examples", "smart-meter");
    String schema = Files.readString(example.resolve("schema.yaml"));
    zeph.registerSchema(
        "schema", sumsOnly ? schema.replaceAll("(?m)^ +(aggregations|buckets):.*\\R", "") : schema);
    PolicyText policy =
        PolicyText.of("policy", Files.readString(example.resolve("policy.yaml"))).withBackfill();
    List<Enrolment> homes =
        IntStream.range(0, HOMES)
            .mapToObj(
                i ->
                    Enrolment.of("home-" + i, "meter-" + i, "SmartMeter")
                        .withPolicy(policy)
                        .withMetadata(Map.of("tariff", i < SAMPLE ? "ToU" : "Std")))
            .toList();
    send(zeph, zeph.enrol(zeph.controller(), homes).values(), DAYS * TICKS_A_DAY);
    zeph.await(
        "the records to be stored",
        (long) HOMES * DAYS * TICKS_A_DAY,
        () -> zeph.count("records_accepted"));
    Report.note("Stored %,d records", zeph.count("records_accepted"));
  }

  private void send(LocalDeployment zeph, Collection<String> credentials, int ticks) {
    try (ProducerGroup group =
        ZephProducer.builder(zeph.folder().path().resolve("homes"))
            .kafkaProperties(zeph.kafka())
            .eventTime()
            .maxBlock(Duration.ofMinutes(1))
            .openGroup()) {
      List<ZephProducer> meters = credentials.stream().map(group::open).toList();
      Reading reading = meters.get(0).newReading();
      for (int tick = 0; tick < ticks; tick++) {
        for (int home = 0; home < HOMES; home++) {
          reading.setEncoded(0, wattHours(home, tick));
          Outcome outcome = meters.get(home).add(timeOf(tick).toEpochMilli(), reading);
          if (outcome != Outcome.ACCEPTED) {
            throw new IllegalStateException("a reading was not added: " + outcome);
          }
        }
      }
      meters.forEach(meter -> meter.advanceTo(timeOf(ticks)));
      group.flush().join();
    }
  }

  private Instant timeOf(int tick) {
    return start.plus(TICK.multipliedBy(tick));
  }

  private static long wattHours(int home, int tick) {
    return new SplittableRandom((long) tick * HOMES + home).nextLong(2000);
  }
}
