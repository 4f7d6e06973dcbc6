package io.zeph.tests.proved;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.Expiry;
import io.zeph.shared.internal.proved.FunctionShape;
import io.zeph.shared.internal.proved.SetupFile;
import io.zeph.shared.internal.proved.Setups;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.schema.TimeLength;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A function that is proved with Groth16, whose keys come from the issuer. */
class ProvedSetupTest extends ProvedFleet {
  private static final Instant FOR_EVER = Instant.parse("2100-01-01T00:00:00Z");

  /** So many batches leave a message no room for a Sigma proof. */
  private static final String POWERS =
      """
      name: Meter
      tick: 300ms
      sensorBatch: 300ms
      maxEventsPerTick: 1
      streamAttributes:
        - {name: wh, type: integer, min: 0, max: 1}
      functions:
        - name: bill
          reads: [wh]
          source: |
            output bill = wh.map(x -> x * x * x).sum()
      streamPolicyOptions:
        - {name: billing, option: proved, function: bill, window: [4m]}
      """;

  @TempDir static Path ofServer;
  @TempDir static Path ofController;

  private final Schema schema = SchemaParser.parse("schema", POWERS);
  private final FunctionShape shape =
      FunctionShape.of(schema, schema.functions().get(0), TimeLength.ofMillis(WINDOW))
          .orElseThrow();
  private final TestSensor sensor = home("a", "billing");
  private int writes;

  ProvedSetupTest() {
    super(POWERS, new Setups(ofServer, warning -> {}), new Setups(ofController, warning -> {}));
  }

  @BeforeEach
  void emptyFolders() throws IOException {
    assertThat(shape.program().needsSetup()).isTrue();
    Files.deleteIfExists(fileIn(ofServer));
    Files.deleteIfExists(fileIn(ofController));
  }

  @Test
  void launch_needsTheSetup() {
    assertThat(world.launch(BILLS).message()).contains("setup_missing");
  }

  @Test
  void controllerWithAnotherSetup_spendsNothing_andRecoversWithTheServers() throws IOException {
    SetupFile real = setUp(world.issuer(), Role.SETUP);
    write(ofServer, real);
    write(ofController, setUp(world.issuer(), Role.SETUP));
    launch(BILLS + " WITH (END_TIME = '2025-03-01 12:04')");
    world.runUntil(START + WINDOW);
    sensor.send(
        START, LongStream.range(0, 800).map(tick -> tick < 3 ? 1 : 0).boxed().toArray(Long[]::new));
    finish(1);
    assertThat(outcomes("q")).containsExactly("setup_missing");

    write(ofController, real);
    finish(30);
    assertThat(outcomes("q")).containsExactly("setup_missing", "3");
    receipts().get(0).verify(world.service().trust(), new Setups(ofServer, warning -> {}));
  }

  /** Whoever ran a set-up can forge proofs, and keys that a server made could show it readings. */
  @Test
  void setupThatIsNotTheIssuers_isRefused() throws IOException {
    SetupFile real = setUp(world.issuer(), Role.SETUP);
    SetupFile own = setUp(world.issuer(), Role.SERVICE);
    Issuer stranger = Issuer.create("issuer", Instant.EPOCH, FOR_EVER, world.random());
    Setups setups = new Setups(ofServer, warning -> {});
    Trust trust = world.service().trust();

    for (SetupFile file :
        List.of(
            own,
            setUp(stranger, Role.SETUP),
            new SetupFile(
                real.program(),
                real.verifying(),
                own.proving(),
                real.certificate(),
                real.signature()))) {
      write(ofServer, file);
      assertThatThrownBy(() -> setups.require(shape, trust, NOON))
          .hasMessageContaining("the issuer has not signed it");
    }
    write(ofServer, real);
    Bytes revocation =
        world
            .issuer()
            .revocationList(
                List.of(Trust.parseUnverified(real.certificate()).serial()),
                Instant.EPOCH,
                FOR_EVER);
    assertThat(setups.find(shape, trust, NOON)).isPresent();
    assertThat(setups.expiries())
        .containsExactly(new Expiry("setup_certificate", "bill", FOR_EVER));
    assertThat(setups.find(shape, trust.withRevocations(revocation), NOON)).isEmpty();
  }

  private SetupFile setUp(Issuer issuer, Role role) {
    PrivateKeys keys = PrivateKeys.generate(world.random());
    return SetupFile.run(
        shape.program(),
        keys,
        issuer.issue(role, "bill", keys.publicKeys(), Instant.EPOCH, FOR_EVER));
  }

  private void write(Path folder, SetupFile setup) throws IOException {
    Files.write(fileIn(folder), SetupFile.FORMAT.encode(setup));
    Files.setLastModifiedTime(fileIn(folder), FileTime.fromMillis(START + 1000L * writes++));
  }

  private Path fileIn(Path folder) {
    return folder.resolve(SetupFile.nameOf(shape.program()));
  }
}
