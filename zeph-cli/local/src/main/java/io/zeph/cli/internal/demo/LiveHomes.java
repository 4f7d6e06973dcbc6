package io.zeph.cli.internal.demo;

import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.producer.ProducerGroup;
import io.zeph.producer.ReadingRefusedException;
import io.zeph.producer.ZephProducer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Made-up homes that send a reading in every tick, through real producers. */
final class LiveHomes implements AutoCloseable {
  static final String SCHEMA =
      """
      name: Home
      description: A home's energy monitor
      tick: 5s
      maxEventsPerTick: 1
      metadataAttributes:
        - {name: district, type: enum, symbols: [Town, Island], description: Where the home is}
      streamAttributes:
        - name: power
          description: How much electricity your home is using, in watts
          type: integer
          min: 0
          max: 3000
          outOfRange: clamp
          aggregations: [var, hist]
          buckets: {width: 200}
        - name: temperature
          description: How warm your living room is, in °C
          type: decimal
          scale: 1
          min: 10
          max: 30
          aggregations: [hist]
          buckets: {width: 2}
        - name: solar
          description: How much electricity your solar panels are making, in watts
          type: integer
          min: 0
          max: 4000
          aggregations: [var, hist]
          buckets: {width: 250}
        - {name: occupied, type: boolean, description: Whether anyone is at home}
      streamPolicyOptions:
        - {name: noisy, option: dp-aggregate, clients: [10, 100], window: [5s, 1h], collusion: 0.1,
           budget: {epsilon: 2000, per: 1h}}
        - {name: totals, option: aggregate, clients: [10, 100], window: [5s, 1h], collusion: 0.1}
        - {name: own, option: stream-aggregate, window: [1h, 1d]}
      """;

  static final int TOWN = 36;
  static final int ISLAND = 14;

  private static final String POLICY =
      """
      privacyPolicy:
        power: {option: totals, clients: 10, window: 5s}
        temperature: {option: noisy, clients: 10, window: 5s}
        solar: {option: totals, clients: 10, window: 5s}
      """;

  private static final Logger LOG = LoggerFactory.getLogger(LiveHomes.class);
  private static final long TICK_MILLIS = 5000;

  /** How many of the island's homes are offline, tick by tick. The town's never are. */
  private static final List<Integer> OFFLINE =
      List.of(0, 0, 0, 0, 1, 3, 6, 6, 2, 0, 0, 0, 0, 0, 0, 0);

  private final ProducerGroup group;
  private final List<ZephProducer> producers = new ArrayList<>();
  private final Random random = new Random();
  private long lastTick;

  private LiveHomes(ProducerGroup group) {
    this.group = group;
  }

  static LiveHomes enrol(LocalDeployment deployment) {
    deployment.registerSchema("schema", SCHEMA);
    List<Enrolment> enrolments =
        IntStream.range(0, TOWN + ISLAND)
            .mapToObj(
                home ->
                    Enrolment.of(GeneratedHomes.id(home), "monitor-" + (home + 1), "Home")
                        .withMetadata(Map.of("district", home < TOWN ? "Town" : "Island"))
                        .withPolicy(PolicyText.of("policy", POLICY)))
            .toList();
    Map<String, String> credentials = deployment.enrol(deployment.controller(), enrolments);
    LiveHomes homes =
        new LiveHomes(
            ZephProducer.builder(deployment.folder().path().resolve("devices"))
                .kafkaProperties(deployment.kafka())
                .openGroup());
    for (Enrolment each : enrolments) {
      homes.producers.add(homes.group.open(Objects.requireNonNull(credentials.get(each.stream()))));
    }
    return homes;
  }

  /** Sends this tick's readings, unless they have gone or the tick might end meanwhile. */
  void sendIfDue() {
    long now = System.currentTimeMillis();
    long tick = now / TICK_MILLIS;
    if (tick == lastTick || now % TICK_MILLIS > TICK_MILLIS * 4 / 5) {
      return;
    }
    lastTick = tick;
    int online = producers.size() - OFFLINE.get(Math.floorMod(tick, OFFLINE.size()));
    for (int home = 0; home < online; home++) {
      try {
        producers.get(home).send(reading(home, tick));
      } catch (ReadingRefusedException e) {
        // After a stall, the last reading can have slipped into this tick and filled it.
        LOG.debug("a home skips a reading: {}", e.getMessage());
      }
    }
  }

  @Override
  public void close() {
    group.close();
  }

  private Map<String, Object> reading(int home, long tick) {
    double size = 0.4 + 1.2 * new SplittableRandom(home).nextDouble();
    double demand = (home < TOWN ? 900 : 600) + 300 * Math.sin(tick / 5.0 + (home < TOWN ? 0 : 2));
    double sun = 0.55 + 0.35 * Math.sin(tick / 7.0);
    return Map.of(
        "power",
        Math.round(size * demand * (0.7 + 0.6 * random.nextDouble())),
        "temperature",
        16 + 4 * size + 2 * Math.sin(tick / 9.0) + random.nextDouble(),
        "solar",
        Math.round(2200 * size * sun * (0.9 + 0.2 * random.nextDouble())),
        "occupied",
        random.nextInt(4) > 0);
  }
}
