package io.zeph.tests.compatibility;

import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.server.internal.runtime.TimeLimits;
import io.zeph.shared.internal.text.KeyText;
import io.zeph.tests.world.Authority;
import io.zeph.tests.world.World;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Where the files of one small, frozen deployment lie. */
record Fixtures(Path root) {
  static final Fixtures COMMITTED = of("0.1.0");

  static Fixtures of(String release) {
    return new Fixtures(Path.of("src/test/fixtures", release));
  }

  /** Opening a file may change it, so tests work on a copy. */
  Fixtures copyTo(Path folder) throws IOException {
    for (Path file : files()) {
      Path copy = folder.resolve(root.relativize(file));
      Files.createDirectories(copy.getParent());
      Files.copy(file, copy);
    }
    return new Fixtures(folder);
  }

  List<Path> files() throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files.filter(Files::isRegularFile).sorted().toList();
    }
  }

  List<Path> filesIn(Path folder) throws IOException {
    return files().stream().filter(file -> file.startsWith(folder)).toList();
  }

  Path deployment() {
    return root.resolve("deployment");
  }

  Path snapshots() {
    return root.resolve("snapshots");
  }

  Path keyFile() {
    return root.resolve("controller/ledger.key");
  }

  Path backup() {
    return root.resolve("controller/backup.db");
  }

  Path trusteeCertificate() {
    return root.resolve("trustee/trustee.crt");
  }

  Path recipientKey() {
    return root.resolve("recipient/recipient.key");
  }

  Path tokenFile() {
    return root.resolve("api/tokens.json");
  }

  Path token() {
    return root.resolve("api/reader.token");
  }

  Path credentials() {
    return root.resolve("producer/credentials");
  }

  Path producerState() {
    return root.resolve("producer/state");
  }

  Path fingerprints() {
    return root.resolve("formats.txt");
  }

  Snapshot lastSnapshot() throws IOException {
    List<Path> all = filesIn(snapshots());
    return Snapshot.read(all.get(all.size() - 1));
  }

  /** A transformer with this deployment's keys and no state. */
  World emptyWorld(long seed, long now) throws IOException {
    DeploymentFolder folder = DeploymentFolder.open(deployment());
    String issuer = Files.readString(deployment().resolve("issuer.key"));
    PrivateKeys keys = PrivateKeys.fromSeed(KeyText.parse("service.key", folder.serviceKey()));
    Bytes certificate = Pem.decodeCertificate(folder.serviceCertificate());
    return new World(
        seed,
        Story.SCHEMA,
        Instant.ofEpochMilli(now),
        TimeLimits.DEFAULT,
        random -> new Authority(Issuer.fromPem(issuer, random), keys, certificate));
  }
}
