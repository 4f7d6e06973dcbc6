package io.zeph.cli.internal.deployment;

import io.zeph.cli.internal.config.KeyFile;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.controller.ControllerConfig;
import io.zeph.controller.Trustee;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.producer.internal.chain.SensorKeys;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.files.PrivateFolders;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.proved.SetupFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a {@link LocalDeployment} keeps, the keys of all its parties included.
 *
 * @param name the prefix of its topics
 * @param bootstrapServers null if the broker is embedded
 */
public record DeploymentFolder(Path path, String name, @Nullable String bootstrapServers) {
  private static final String SETTINGS = "deployment.properties";
  private static final String VERSION = "1";
  private static final String TRUSTEE = "trustee-";

  /** Certificates outlast any data, since the clock follows readings into the future. */
  private static final Instant FOR_EVER = Instant.parse("9999-12-31T23:59:59Z");

  /** Fails unless {@link #create} can use the folder without mixing two deployments. */
  public static void requireUnused(Path path) {
    if (!Files.exists(path)) {
      return;
    }
    if (!Files.isDirectory(path)) {
      throw new InvalidInputException(path + ": this is a file, not a folder");
    }
    try (Stream<Path> files = Files.list(path)) {
      if (files.findAny().isPresent()) {
        throw new InvalidInputException(path + ": the folder is not empty; choose a new one");
      }
    } catch (IOException e) {
      throw new InvalidInputException(path + ": " + SmallFiles.describe(e));
    }
  }

  /** Makes an issuer and a service. On a broker that others share, the name is a fresh one. */
  public static DeploymentFolder create(
      Path path, String service, @Nullable String bootstrapServers) {
    requireUnused(path);
    makePrivate(path);
    SecureRandom random = new SecureRandom();
    String name =
        bootstrapServers == null
            ? Topics.DEFAULT_DEPLOYMENT
            : "zeph-replay-" + HexFormat.of().toHexDigits(random.nextLong(), 12);
    DeploymentFolder folder = new DeploymentFolder(path, name, bootstrapServers);
    Issuer issuer = Issuer.create("local", Instant.EPOCH, FOR_EVER, random);
    PrivateKeys keys = PrivateKeys.fromSeed(KeyFile.create(path.resolve("service.key"), random));
    folder.write("issuer.key", issuer.toPem());
    folder.write("issuer.crt", Pem.encodeCertificate(issuer.certificate()));
    folder.write(
        "service.crt",
        Pem.encodeCertificate(
            issuer.issue(Role.SERVICE, service, keys.publicKeys(), Instant.EPOCH, FOR_EVER)));
    folder.writeSettings();
    return folder;
  }

  /** Reads a folder that {@link #create} made. */
  public static DeploymentFolder open(Path path) {
    Path file = path.resolve(SETTINGS);
    if (!Files.exists(file)) {
      throw new InvalidInputException(
          path + ": this is not a folder that zeph replay --data-dir kept");
    }
    makePrivate(path);
    Properties settings = new Properties();
    try {
      settings.load(new StringReader(SmallFiles.read(file)));
    } catch (IOException | IllegalArgumentException e) {
      throw new InvalidInputException(file + ": the file is damaged");
    }
    if (!VERSION.equals(settings.getProperty("version"))) {
      throw new InvalidInputException(
          "%s: the deployment has format version %s, and this release of Zeph reads version %s"
              .formatted(file, settings.getProperty("version"), VERSION));
    }
    return new DeploymentFolder(
        path, settings.getProperty("name", ""), settings.getProperty("bootstrap.servers"));
  }

  public String issuerCertificate() {
    return SmallFiles.read(path.resolve("issuer.crt"));
  }

  public String serviceCertificate() {
    return SmallFiles.read(path.resolve("service.crt"));
  }

  public String serviceKey() {
    return SmallFiles.read(path.resolve("service.key"));
  }

  /** Makes and certifies trustees, which a deployment on this folder then starts. */
  public DeploymentFolder addTrustees(List<String> names) {
    for (String trustee : names) {
      String ledger = TRUSTEE + (trustees().size() + 1);
      // A request needs no broker.
      String request =
          Trustee.certificateRequest(partyConfig(ledger).bootstrapServers("").build(), trustee);
      certify(Role.TRUSTEE, Map.of(trustee, request))
          .values()
          .forEach(pem -> write(ledger + ".crt", pem));
    }
    return this;
  }

  /** Each trustee's certificate in PEM, by the name of its ledger's folder. */
  public Map<String, String> trustees() {
    Map<String, String> found = new LinkedHashMap<>();
    for (int number = 1; Files.exists(path.resolve(TRUSTEE + number + ".crt")); number++) {
      found.put(TRUSTEE + number, SmallFiles.read(path.resolve(TRUSTEE + number + ".crt")));
    }
    return found;
  }

  /** The settings of a controller or a trustee, whose ledger has this name in the folder. */
  ControllerConfig.Builder partyConfig(String ledger) {
    return ControllerConfig.builder()
        .deployment(name)
        .dataDirectory(path.resolve(ledger))
        .setupDirectory(setups())
        .issuerCertificate(issuerCertificate())
        .serviceCertificate(serviceCertificate());
  }

  /** Answers owners' certificate requests. Both are PEM, by owner. */
  public Map<String, String> certify(Map<String, String> requests) {
    return certify(Role.OWNER, requests);
  }

  /** Makes a certified sensor for any stream that it is given. Their keys are not kept. */
  public Function<String, SensorKeys> sensors() {
    Issuer issuer = issuer();
    SecureRandom random = new SecureRandom();
    return stream -> {
      PrivateKeys keys = PrivateKeys.generate(random);
      return new SensorKeys(
          keys,
          Trust.parseUnverified(
              issuer.issue(Role.SENSOR, stream, keys.publicKeys(), Instant.EPOCH, FOR_EVER)));
    };
  }

  /** Where the parties look for set-ups. */
  public Path setups() {
    return path.resolve("setups");
  }

  /** Runs a program's set-up as the issuer, if it needs one, and returns the file. */
  public Optional<Path> setUp(Program program) {
    if (!program.needsSetup()) {
      return Optional.empty();
    }
    Path file = setups().resolve(SetupFile.nameOf(program));
    if (!Files.exists(file)) {
      PrivateKeys keys = PrivateKeys.generate(new SecureRandom());
      Bytes certificate =
          issuer().issue(Role.SETUP, "setup", keys.publicKeys(), Instant.EPOCH, FOR_EVER);
      byte[] setup = SetupFile.FORMAT.encode(SetupFile.run(program, keys, certificate));
      SmallFiles.replace(file, new ByteArrayInputStream(setup), SmallFiles.Readers.OWNER);
    }
    return Optional.of(file);
  }

  private Issuer issuer() {
    return SmallFiles.parse(
        path.resolve("issuer.key"), pem -> Issuer.fromPem(pem, new SecureRandom()));
  }

  private Map<String, String> certify(Role role, Map<String, String> requests) {
    Issuer issuer = issuer();
    Map<String, String> certificates = new LinkedHashMap<>();
    requests.forEach(
        (owner, request) ->
            certificates.put(
                owner,
                Pem.encodeCertificate(issuer.issue(request, role, Instant.EPOCH, FOR_EVER))));
    return certificates;
  }

  private void writeSettings() {
    Properties settings = new Properties();
    settings.setProperty("version", VERSION);
    settings.setProperty("name", name);
    if (bootstrapServers != null) {
      settings.setProperty("bootstrap.servers", bootstrapServers);
    }
    StringWriter text = new StringWriter();
    try {
      settings.store(text, null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    write(SETTINGS, text.toString());
  }

  private void write(String file, String text) {
    SmallFiles.create(path.resolve(file), text, SmallFiles.Readers.OWNER);
  }

  private static void makePrivate(Path path) {
    try {
      PrivateFolders.create(path);
    } catch (ZephException e) {
      throw new InvalidInputException(String.valueOf(e.getMessage()));
    }
  }
}
