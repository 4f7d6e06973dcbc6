package io.zeph.tests.compatibility;

import static io.zeph.tests.compatibility.Story.minute;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.cli.internal.config.KeyFile;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.http.ApiRole;
import io.zeph.cli.internal.http.Caller;
import io.zeph.cli.internal.http.TokenFile;
import io.zeph.controller.Enrolment;
import io.zeph.controller.internal.LedgerFiles;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.party.internal.keys.FileKeyStore;
import io.zeph.party.internal.ledger.Database;
import io.zeph.producer.ZephProducer;
import io.zeph.server.Recipient;
import io.zeph.server.internal.message.Command;
import io.zeph.shared.internal.wire.Format;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Task;
import io.zeph.tests.world.TrusteeNode;
import io.zeph.tests.world.World;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Plays the {@link Story}, and keeps a snapshot whenever it holds something new. */
@EnabledIfSystemProperty(named = "fixtures.release", matches = ".+")
class WriteFixtures {
  private static final String AGGREGATE = "{option: aggr, clients: 3, window: 1m}";
  private static final String SUMS =
      "trustees: [notary]\nprivacyPolicy: {pulse: held, tilt: proved, sway: noisy, level: "
          + AGGREGATE
          + ", steps: "
          + AGGREGATE
          + "}";
  private static final String OPEN = "privacyPolicy: {door: {option: open}}";

  private final Fixtures fixtures = Fixtures.of(System.getProperty("fixtures.release"));
  private final Samples samples = new Samples();
  @TempDir Path scratch;
  private World world;
  private ControllerNode controller;
  private TrusteeNode trustee;
  private Device diary;
  private int snapshots;

  @Test
  void write() throws Exception {
    assertThat(fixtures.root()).as("Users hold what a release stored").doesNotExist();
    DeploymentFolder.create(fixtures.deployment(), "service", null);
    String token =
        new TokenFile(fixtures.tokenFile())
            .create(new Caller("reader", Set.of(ApiRole.READ), null), new SecureRandom());
    Files.writeString(fixtures.token(), token + "\n");
    Files.write(
        fixtures.fingerprints(),
        Declared.ALL.stream().map(each -> each.fingerprint(Format.NEWEST_VERSION)).toList());

    try (World opened = fixtures.emptyWorld(1, minute(0))) {
      world = opened;
      controller =
          world.addController(LedgerFiles.open(scratch), new FileKeyStore(fixtures.keyFile()));
      trustee =
          world.addTrustee(
              "notary",
              LedgerFiles.open(scratch.resolve("trustee")),
              new FileKeyStore(fixtures.keyFile()));
      SmallFiles.create(
          fixtures.trusteeCertificate(),
          Pem.encodeCertificate(world.trusteeCertificates().get(0)),
          SmallFiles.Readers.EVERYONE);
      KeyFile.create(fixtures.recipientKey(), world.random());
      enrol();
      diary = Diary.play(world, controller);
      playTwoMinutes();
      queueTheRest();
      stepAndKeepWhatIsNew();
    }

    for (Path file : fixtures.files()) {
      if (file.toString().endsWith("lock")) {
        Files.delete(file);
      }
    }
    assertThat(fixtures.filesIn(fixtures.snapshots())).hasSize(snapshots);
  }

  private void enrol() throws IOException {
    world.submit(id -> new Command.RegisterSchema(id, Story.SCHEMA));
    controller
        .host()
        .apply(world.now(), registry -> registry.registerSchema("schema", Story.SCHEMA));
    List<Enrolment> enrolments = new ArrayList<>();
    IntStream.range(0, 4).forEach(i -> enrolments.add(world.enrolment("s" + i, SUMS)));
    enrolments.add(world.enrolment("public", OPEN));
    enrolments.add(world.enrolment("erased", "privacyPolicy: {}"));
    world.enrol(controller, enrolments);
    world.settle();
    Files.createDirectories(fixtures.credentials().getParent());
    Files.writeString(
        fixtures.credentials(),
        controller.host().change(world.now(), registry -> registry.credentials("s3")).toText()
            + "\n");
  }

  private void playTwoMinutes() throws IOException {
    Story.requestLaunch(world, "live", "SUM(level) AS total" + Story.MINUTES);
    world.runUntil(minute(1));
    uploadMinute(0);
    playProducer();
    world.runUntil(minute(2));
    controller.host().backUp(fixtures.backup());
  }

  /** Leaves a reading of the fourth minute in the outbox, with that window half done. */
  private void playProducer() throws IOException {
    try (ZephProducer online = OfflineDevice.open(fixtures, OfflineDevice.into(world))) {
      online.send(Instant.ofEpochMilli(minute(0)), Map.of("level", 8, "steps", 4));
      online.advanceTo(Instant.ofEpochMilli(minute(1)));
      online.flush().join();
    }
    try (ZephProducer offline =
        OfflineDevice.open(
            fixtures,
            (name, stream, record) -> CompletableFuture.failedFuture(new IOException("offline")))) {
      offline.send(Instant.ofEpochMilli(minute(3)), Map.of("level", 8, "steps", 4, "tilt", 8));
    }
  }

  private void uploadMinute(int index) {
    for (Device device : world.devices()) {
      if (device.id().matches("s[012]")) {
        int number = device.id().charAt(1) - '0';
        device.read(
            minute(index),
            Map.of(
                "level",
                1 << number,
                "steps",
                number + 1,
                "pulse",
                60 + number,
                "tilt",
                1 << number,
                "sway",
                number));
      } else if (!device.id().matches("s3|diary")) {
        device.read(minute(index), Map.of("door", 100 + index));
      } else {
        continue;
      }
      device.advance(minute(index + 1)).upload();
    }
  }

  /** Nothing comes from outside after this, so every snapshot leads to the same rows. */
  private void queueTheRest() {
    uploadMinute(1);
    diary.upload();
    Story.requestLaunch(world, "past", "SUM(steps) AS total" + Story.MINUTES + Story.FIRST_TWO);
    Story.requestLaunch(world, "doors", "door" + Story.MINUTES + Story.FIRST_TWO);
    Story.requestLaunch(world, "proved", "SUM(tilt) AS total" + Story.MINUTES + Story.FIRST_TWO);
    Story.requestLaunch(world, "noisy", Story.NOISY);
    String recipient = Recipient.ofKeyFile(fixtures.recipientKey()).publicKey();
    Story.requestLaunch(
        world,
        "sealed",
        "SUM(pulse) AS total"
            + Story.MINUTES
            + Story.FIRST_TWO.replace(")", ", RECIPIENT = '" + recipient + "')"));
    world.jumpTo(minute(2) + 5000);
    controller.host().apply(world.now(), registry -> registry.erase("erased"));
  }

  /**
   * The controller is slow, and runs only when the transformer has nothing left to do. The trustee
   * is quick.
   */
  private void stepAndKeepWhatIsNew() throws Exception {
    keepIfNew();
    for (boolean busy = true; busy; ) {
      busy = false;
      for (Task task : world.tasks()) {
        while (task.consume(world.now()) || task.tick(world.now())) {
          task.commit();
          trustee.step();
          keepIfNew();
          busy = true;
        }
      }
      if (!busy && controller.step()) {
        keepIfNew();
        busy = true;
      }
    }
  }

  private void keepIfNew() throws Exception {
    Snapshot snapshot = Snapshot.of(world, ledgerIn(scratch), ledgerIn(scratch.resolve("trustee")));
    int before = samples.variety();
    samples.add(snapshot, fixtures, scratch);
    if (samples.variety() > before) {
      snapshot.write(fixtures.snapshots().resolve("%02d.json.gz".formatted(++snapshots)));
    }
  }

  private static byte[] ledgerIn(Path directory) throws Exception {
    Path ledger = directory.resolve(Database.FILE_NAME);
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + ledger);
        Statement sql = connection.createStatement()) {
      sql.execute("PRAGMA wal_checkpoint(TRUNCATE)");
    }
    return Files.readAllBytes(ledger);
  }
}
