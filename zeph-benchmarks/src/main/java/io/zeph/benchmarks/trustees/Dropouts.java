package io.zeph.benchmarks.trustees;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.deployment.TopicReader;
import io.zeph.cli.internal.replay.Devices;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.runtime.PartySettings;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.plan.Window;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Kills one controller in a hundred in each window, and starts it again after the window's row. The
 * controllers have a ledger each, and share this thread and its two Kafka clients.
 */
final class Dropouts {
  private static final int GRACE_SECONDS = 3;
  private static final Duration READY_TIMEOUT = Duration.ofSeconds(2);

  private final LocalDeployment zeph;
  private final TopicReader requests;
  private final List<MortalController> controllers = new ArrayList<>();
  private final Map<Bytes, MortalController> byId = new HashMap<>();
  private final Map<MortalController.Death, Integer> deaths =
      new EnumMap<>(MortalController.Death.class);
  private final Random random = new Random(1);
  private long now = System.currentTimeMillis();

  private Dropouts(LocalDeployment zeph, TopicReader requests) {
    this.zeph = zeph;
    this.requests = requests;
  }

  static void run(Path folder, int owners, int windows) {
    try (LocalDeployment zeph = Homes.deploy(folder, READY_TIMEOUT);
        TopicReader requests = TopicReader.fromStart(zeph.kafka(), zeph.topics().requests());
        KafkaProducer<String, byte[]> producer =
            new KafkaProducer<>(zeph.kafka(), new StringSerializer(), new ByteArraySerializer())) {
      Dropouts drill = new Dropouts(zeph, requests);
      try {
        drill.play(drill.enrol(owners, message -> send(producer, message)), windows);
      } finally {
        drill.controllers.forEach(MortalController::close);
      }
      Report.note(
          "%d of %d windows of %,d controllers are released and right. Killed: %s",
          windows, windows, owners, drill.deaths);
    }
  }

  private List<String> enrol(int owners, Consumer<OutgoingRecord> broker) {
    DeploymentFolder folder = zeph.folder();
    PartySettings settings = BareHosts.settings(folder, folder.path().resolve("mortal"));
    Issuer issuer =
        Issuer.fromPem(SmallFiles.read(folder.path().resolve("issuer.key")), new SecureRandom());

    List<String> credentials = new ArrayList<>();
    for (int home = 0; home < owners; home++) {
      MortalController controller = new MortalController(settings, broker, () -> now);
      controllers.add(controller);
      credentials.add(controller.enrol(issuer, Homes.enrolment(home)).toText());
      byId.put(controller.id(), controller);
    }
    zeph.await("the transformer to list the streams", owners, zeph.analyst()::streamCount);
    return credentials;
  }

  /** The clock jumps to each window's end, and then runs through its real deadlines. */
  private void play(List<String> credentials, int windows) {
    long first = (System.currentTimeMillis() / Homes.WINDOW_MILLIS + 2) * Homes.WINDOW_MILLIS;
    Window span = new Window(first, first + windows * Homes.WINDOW_MILLIS);
    try (TopicReader results = TopicReader.fromNow(zeph.kafka(), zeph.topics().results());
        Devices devices = Homes.devices(zeph, credentials, span)) {
      zeph.advanceClockTo(first);
      Homes.launch(zeph, "homes", controllers.size(), span, GRACE_SECONDS);
      zeph.await(
          "the plan",
          controllers.size(),
          () -> {
            pump();
            return controllers.stream().mapToLong(each -> each.start().size().plans()).sum();
          });
      for (long start = first; start < span.end(); start += Homes.WINDOW_MILLIS) {
        int[] expected = doomSome();
        now = start + Homes.WINDOW_MILLIS;
        zeph.advanceClockTo(now);
        Homes.send(devices, controllers.size(), start);
        List<byte[]> rows = new ArrayList<>();
        zeph.await(
            "a row",
            1,
            () -> {
              pump();
              return rows.addAll(results.poll("homes")) ? 1 : 0;
            });
        Homes.check(rows.get(0), start, expected);
        Report.note("%s is right, with %,d homes", Instant.ofEpochMilli(start), expected.length);
        controllers.forEach(MortalController::start);
        pump();
      }
    }
  }

  /** Returns the homes whose tokens will be sent all the same. */
  private int[] doomSome() {
    BitSet sending = new BitSet();
    sending.set(0, controllers.size());
    for (int home :
        random.ints(0, controllers.size()).distinct().limit(controllers.size() / 100).toArray()) {
      MortalController.Death[] moments = MortalController.Death.values();
      MortalController.Death death = moments[random.nextInt(moments.length)];
      controllers.get(home).doom(death);
      deaths.merge(death, 1, Integer::sum);
      sending.set(home, death == MortalController.Death.AFTER_THE_SEND);
    }
    return sending.stream().toArray();
  }

  private void pump() {
    for (byte[] message : requests.poll("")) {
      if (RequestBatch.FORMAT.matches(message)) {
        Objects.requireNonNull(byId.get(RequestBatch.addressee(message))).deliver(message);
      } else {
        controllers.forEach(controller -> controller.deliver(message));
      }
    }
    controllers.forEach(MortalController::step);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A lost message fails the check of the row.
  private static void send(KafkaProducer<String, byte[]> producer, OutgoingRecord message) {
    producer.send(new ProducerRecord<>(message.topic(), message.key(), message.value().toArray()));
  }
}
