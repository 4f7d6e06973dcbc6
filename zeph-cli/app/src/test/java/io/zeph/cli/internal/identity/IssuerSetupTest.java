package io.zeph.cli.internal.identity;

import static io.zeph.cli.internal.daemon.Ran.zeph;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.zeph.cli.internal.daemon.Ran;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.shared.internal.proved.FunctionShape;
import io.zeph.shared.internal.proved.SetupFile;
import io.zeph.shared.internal.proved.Setups;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.schema.TimeLength;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IssuerSetupTest {
  /** So many batches leave a message no room for a Sigma proof of the powers. */
  private static final String SCHEMA =
      """
      name: Meter
      tick: 300ms
      maxEventsPerTick: 1
      streamAttributes: [{name: wh, type: integer, min: 0, max: 1}]
      functions:
        - {name: powers, reads: [wh], source: "output o = wh.map(x -> x * x * x).sum()"}
        - {name: used, reads: [wh], source: "output used = wh.sum()"}
      streamPolicyOptions:
        - {name: first, option: proved, function: powers, window: [4m]}
        - {name: second, option: proved, function: used, window: [1m]}
      sensorBatch: 300ms
      """;

  @TempDir Path folder;
  private Path issuer;

  @BeforeEach
  void createIssuer() {
    issuer = folder.resolve("issuer");
    zeph("issuer", "create", "--dir", issuer, "--name", "test").succeeded();
  }

  @Test
  void setup_writesWhatIsNeeded_keepsWhatHolds_andReplacesWhatIsRevoked() throws IOException {
    assumeTrue(Program.isAvailable());
    FunctionShape shape = shapeOf(SCHEMA);
    Path out = folder.resolve("setups");
    Path file = out.resolve(SetupFile.nameOf(shape.program()));

    String first = setUp(SCHEMA).succeeded();
    byte[] original = Files.readAllBytes(file);
    assertThat(first).contains("powers over 4m: wrote " + file, "used over 1m: needs no set-up");
    assertThat(new Setups(out, unused -> {}).find(shape, trust(), Instant.now())).isPresent();
    assertThat(setUp(SCHEMA).succeeded()).contains("kept " + file);
    assertThat(file).hasBinaryContent(original);

    zeph(
            "issuer",
            "revoke",
            "--dir",
            issuer,
            "--role",
            "setup",
            "--name",
            first.replaceAll("(?s).*signed by (\\S+).*", "$1"))
        .succeeded();
    assertThat(new Setups(out, unused -> {}).find(shape, trust(), Instant.now())).isEmpty();
    String copies =
        setUp(SCHEMA).succeeded().replaceAll("(?s).*the former one is in ([^\n]+).*", "$1");
    assertThat(new Setups(out, unused -> {}).find(shape, trust(), Instant.now())).isPresent();
    assertThat(Path.of(copies).resolve(file.getFileName())).hasBinaryContent(original);

    setUp(SCHEMA.replace("wh.sum()", "wj.sum()")).failed(2, "schema.yaml:7:", "in used");
  }

  @Test
  void request_forASetup_orForASensorsSecondStream_isRefused() {
    zeph("key", "create", folder.resolve("key")).succeeded();

    issue("sensor", "meter-1").succeeded();
    issue("sensor", "meter-2").failed(2, "certified for the stream meter-1 already");
    issue("setup", "mine").failed(2, "could forge proofs");
  }

  private static FunctionShape shapeOf(String yaml) {
    Schema schema = SchemaParser.parse("schema", yaml);
    return FunctionShape.of(schema, schema.functions().get(0), TimeLength.ofMillis(240_000))
        .orElseThrow();
  }

  private Ran issue(String role, String name) {
    Path request =
        zeph("key", "request", "--role", role, "--name", name, folder.resolve("key"))
            .into(folder.resolve("csr"));
    return zeph("issuer", "issue", "--dir", issuer, "--role", role, "--name", name, request);
  }

  private Ran setUp(String yaml) throws IOException {
    return zeph(
        "issuer",
        "setup",
        "--dir",
        issuer,
        "--schema",
        Files.writeString(folder.resolve("schema.yaml"), yaml),
        "--out",
        folder.resolve("setups"));
  }

  private Trust trust() throws IOException {
    return Trust.of(Pem.decodeCertificate(Files.readString(issuer.resolve("issuer.crt"))))
        .withRevocations(Files.readString(issuer.resolve("issuer.crl")));
  }
}
