package io.zeph.benchmarks.restore;

import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.producer.ProducerGroup;
import io.zeph.producer.ZephProducer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Streams on every partition with a window each second. Half-hourly windows would be too rare to
 * show when results resume.
 */
final class LiveMeters implements AutoCloseable {
  static final String NAME = "Pulse";
  static final String QUERY =
      "CREATE STREAM Pulse AS SELECT SUM(watts) AS total FROM FastMeter"
          + " WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 2 SECONDS);";

  private static final int STREAMS = 24;
  private static final String CREDENTIALS = "live.credentials";
  private static final String SCHEMA =
      """
      name: FastMeter
      tick: 1s
      idle: absent
      streamAttributes:
        - {name: watts, type: integer, min: 0, max: 5000}
      streamPolicyOptions:
        - {name: aggr, option: aggregate, clients: [5], window: [1s], collusion: 0.1}
      """;
  private static final String POLICY =
      "privacyPolicy: {watts: {option: aggr, clients: 5, window: 1s}}";

  private final ProducerGroup group;
  private final List<ZephProducer> meters;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private long nextSecond = Instant.now().getEpochSecond();

  LiveMeters(Path folder, Map<String, Object> kafka) throws IOException {
    group =
        ZephProducer.builder(folder.resolve("live")).kafkaProperties(kafka).eventTime().openGroup();
    meters = Files.readAllLines(folder.resolve(CREDENTIALS)).stream().map(group::open).toList();
    Future<?> unused = timer.scheduleWithFixedDelay(this::send, 0, 50, TimeUnit.MILLISECONDS);
  }

  static void enrol(LocalDeployment zeph) throws IOException {
    zeph.registerSchema("schema", SCHEMA);
    PolicyText policy = PolicyText.of("policy", POLICY);
    List<Enrolment> streams =
        IntStream.range(0, STREAMS)
            .mapToObj(i -> Enrolment.of("shop-" + i, "fast-" + i, "FastMeter").withPolicy(policy))
            .toList();
    Files.write(
        zeph.folder().path().resolve(CREDENTIALS), zeph.enrol(zeph.controller(), streams).values());
  }

  static long total(long second) {
    return IntStream.range(0, STREAMS).mapToLong(meter -> watts(meter, second)).sum();
  }

  @Override
  public void close() {
    timer.shutdown();
    group.close();
  }

  private void send() {
    for (; nextSecond <= Instant.now().getEpochSecond(); nextSecond++) {
      for (int meter = 0; meter < STREAMS; meter++) {
        meters
            .get(meter)
            .send(Instant.ofEpochSecond(nextSecond), Map.of("watts", watts(meter, nextSecond)));
      }
    }
  }

  private static long watts(int meter, long second) {
    return new SplittableRandom(second * STREAMS + meter).nextLong(5000);
  }
}
