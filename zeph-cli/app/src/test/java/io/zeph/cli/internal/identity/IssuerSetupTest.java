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
import java.util.Collections;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IssuerSetupTest {
  private static final String SCHEMA =
      """
      name: Meter
      tick: 1m
      maxEventsPerTick: 1
      streamAttributes: [{name: wh, type: integer, min: 0, max: 1}]
      functions:
        - {name: powers, reads: [wh], source: "output o = wh.map(x -> %s.fold(x, (a, i) -> a * a)).sum()"}
        - {name: used, reads: [wh], source: "output used = wh.sum()"}
      streamPolicyOptions:
        - {name: first, option: proved, function: powers, window: [1h]}
        - {name: second, option: proved, function: used, window: [1h]}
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
    // Groth16 wins once there are enough products. How many is the cost model's affair.
    String yaml =
        IntStream.iterate(30, count -> count < 1000, count -> count * 3 / 2)
            .mapToObj(count -> SCHEMA.formatted(Collections.nCopies(count, 1)))
            .filter(each -> shapeOf(each).program().needsSetup())
            .findFirst()
            .orElseThrow();
    FunctionShape shape = shapeOf(yaml);
    Path out = folder.resolve("setups");
    Path file = out.resolve(SetupFile.nameOf(shape.program()));

    String first = setUp(yaml).succeeded();
    byte[] original = Files.readAllBytes(file);
    assertThat(first).contains("powers over 1h: wrote " + file, "used over 1h: needs no set-up");
    assertThat(new Setups(out, unused -> {}).find(shape, trust(), Instant.now())).isPresent();
    assertThat(setUp(yaml).succeeded()).contains("kept " + file);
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
        setUp(yaml).succeeded().replaceAll("(?s).*the former one is in ([^\n]+).*", "$1");
    assertThat(new Setups(out, unused -> {}).find(shape, trust(), Instant.now())).isPresent();
    assertThat(Path.of(copies).resolve(file.getFileName())).hasBinaryContent(original);

    setUp(yaml.replace("wh.sum()", "wj.sum()")).failed(2, "schema.yaml:7:", "in used");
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
    return FunctionShape.of(schema, schema.functions().get(0), TimeLength.ofMillis(3_600_000))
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
