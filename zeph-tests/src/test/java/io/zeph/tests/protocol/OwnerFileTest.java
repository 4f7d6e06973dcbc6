package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.controller.BudgetInfo;
import io.zeph.controller.Enrolment;
import io.zeph.controller.GrantRequest;
import io.zeph.controller.OwnerInfo;
import io.zeph.controller.internal.ControllerViews;
import io.zeph.controller.internal.LedgerFiles;
import io.zeph.controller.internal.Registry;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.party.internal.keys.MemoryKeyStore;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.OwnerMove;
import io.zeph.tests.world.Reader;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an export and an import refuse, and what restores do to them. */
class OwnerFileTest extends Fleet {
  @TempDir Path folder;

  private final MemoryKeyStore oldKeys = new MemoryKeyStore(world.random());
  private final MemoryKeyStore newKeys = new MemoryKeyStore(world.random());
  private ControllerNode next;
  private OwnerMove move;
  private int files;

  @BeforeEach
  void start() {
    host = hostWith(oldKeys);
    next = hostWith(newKeys);
    enrol(2, NOISY);
    move = new OwnerMove(world, "s0", next);
  }

  @Test
  void export_repeatedAfterACrash_givesTheSameFile_andNoneForAnotherLedger() {
    String file = move.exportFrom(host);
    world.restartAll();

    assertThat(move.exportFrom(host)).isEqualTo(file);
    assertThatThrownBy(() -> new OwnerMove(world, "s0", world.addController()).exportFrom(host))
        .hasMessage("there is no owner 's0'");
    world.enrol(host, List.of(world.enrolment("s0", NOISY)));
    assertThatThrownBy(() -> move.exportFrom(host)).hasMessageContaining("an earlier owner");
  }

  @Test
  void export_forAWrongCertificate_keepsTheOwner() {
    PublicKeys keys = PrivateKeys.generate(world.random()).publicKeys();
    Issuer stranger =
        Issuer.create("issuer", Instant.EPOCH, START.plusSeconds(999), world.random());

    Map.of(
            "is for 's1'",
            certify(world.issuer(), Role.OWNER, "s1", keys),
            "role is service",
            certify(world.issuer(), Role.SERVICE, "s0", keys),
            "not signed by the pinned issuer",
            certify(stranger, Role.OWNER, "s0", keys),
            "present or previous",
            presentCertificate())
        .forEach(
            (problem, certificate) ->
                assertThatThrownBy(() -> export(host, certificate))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining(problem));

    assertImports(move.exportFrom(host));
  }

  @Test
  void owner_movesBack_butNotToItsDestroyedKey() {
    Bytes first = presentCertificate();
    assertImports(move.exportFrom(host));

    assertThatThrownBy(() -> export(next, first)).hasMessageContaining("present or previous");
    OwnerMove back = new OwnerMove(world, "s0", host);
    assertThat(back.importAt(back.exportFrom(next), minute(3)).credentials().epoch()).isEqualTo(2);
  }

  @Test
  void import_thatIsRefused_losesNothing_andWorksOnce() {
    String file = move.exportFrom(host);
    int middle = file.length() / 2;
    String altered =
        file.substring(0, middle)
            + (file.charAt(middle) == 'A' ? 'B' : 'A')
            + file.substring(middle + 1);

    assertRefused(move, altered, "damaged or was altered");
    assertRefused(move, file.substring(0, middle), "cannot read the owner's file");
    assertRefused(move, "hello", "starts with zeph-owner:");
    assertRefused(
        new OwnerMove(world, "s0", world.addController()), file, "another owner or controller");
    assertRefused(new OwnerMove(world, "s9", next), file, "another owner or controller");
    assertThatThrownBy(() -> move.importAt(file, minute(0)))
        .hasMessageContaining("must be in the future");
    world.enrol(next, List.of(Enrolment.of("squatter", "s0", "Sensor")));
    assertRefused(move, file, "the stream 's0' already exists");
    next.host().apply(world.now(), registry -> registry.erase("squatter"));

    assertImports(file);
    world.restartAll();
    assertRefused(move, file, "imported already");
  }

  @Test
  void import_underARevokedOldCertificate_isRefused() {
    world.settle();
    Bytes list = world.revocationOf("s0");
    String file = move.exportFrom(host);

    next.host().addRevocations(list, world.now());

    assertRefused(move, file, "the certificate is revoked");
  }

  @Test
  void import_needsTheSchema_inAnyLaterVersion_whichItLeavesTheLatest() {
    String later =
        SCHEMA.replace(
            "streamPolicyOptions:",
            "  - {name: extra, type: boolean, optional: true}\nstreamPolicyOptions:");
    next = world.addController(LedgerFiles.inMemory(), new MemoryKeyStore(world.random()));
    move = new OwnerMove(world, "s0", next);
    String file = move.exportFrom(host);
    assertRefused(move, file, "first register the schema 'Sensor'");

    next.host().apply(world.now(), registry -> registry.registerSchema("schema", later));
    move.importAt(file, minute(1));
    world.restartAll();
    next.host().apply(world.now(), Registry::announceAll);
    world.settle();

    assertThat(next.host().inspect(world.now(), ControllerViews::schemas)).hasSize(1);
    List<CatalogStream.Device> devices = world.catalog().stream("s0").orElseThrow().devices();
    assertThat(devices.get(1).equipment().columns())
        .containsAll(devices.get(0).equipment().columns())
        .hasSizeGreaterThan(devices.get(0).equipment().columns().size());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oldHost_restoredFromBeforeTheExport_hasNoOwner(boolean journalLost) {
    Path backup = backUp(host);
    String file = move.exportFrom(host);
    if (journalLost) {
      world.loseJournal();
    }

    host = restore(host, backup, oldKeys);

    assertThat(host.host().inspect(world.now(), ControllerViews::owners))
        .map(OwnerInfo::name)
        .containsExactly("s1");
    assertImports(journalLost ? file : move.exportFrom(host));
  }

  @Test
  void suspendedStream_movesOnlyOnceConfirmed_andItsBudgetStaysClosed() {
    Path backup = backUp(host);
    host.host().apply(world.now(), registry -> registry.withdrawPolicy("s1"));
    world.settle();
    world.loseJournal();
    host = restore(host, backup, oldKeys);
    assertThatThrownBy(() -> move.exportFrom(host))
        .isInstanceOf(PolicyRefusedException.class)
        .hasMessageContaining("is suspended");

    host.host().confirmAll(world.now());
    assertImports(move.exportFrom(host));
    world.restartAll();

    assertBudgetIsClosed();
  }

  @Test
  void newHost_restoredFromBeforeTheImport_catchesUp() {
    Path backup = backUp(next);
    String file = move.exportFrom(host);
    Credentials credentials = move.importAt(file, minute(1)).credentials();

    next = restore(next, backup, newKeys);

    assertThat(next.host().<Credentials>change(world.now(), registry -> registry.credentials("s0")))
        .isEqualTo(credentials);
    assertThatThrownBy(() -> importInto(next, file)).hasMessageContaining("imported already");
  }

  @Test
  void newHost_thatHasLostTheImport_repeatsItSuspended_andSendsNoGrantKeys() {
    Reader doctor = new Reader(world);
    host.host()
        .apply(
            world.now(),
            registry ->
                registry
                    .grants()
                    .grant(
                        GrantRequest.of(
                            "s0",
                            "care",
                            doctor.publicKey(),
                            List.of("s0"),
                            List.of("level"),
                            START),
                        true));
    Path backup = backUp(next);
    String file = move.exportFrom(host);
    move.importAt(file, minute(1)).setPolicy(PRIVATE);
    next.host().apply(world.now(), registry -> registry.grants().end("s0", "care"));
    world.runUntil(minute(5));
    world.loseJournal();
    next = restore(next, backup, newKeys);

    importInto(next, file);
    world.runUntil(minute(9));
    next.host().process(List.of(), world.now());
    world.settle();

    assertThat(next.host().suspension()).isPresent();
    assertThat(world.catalog().stream("s0").orElseThrow().policy().choices()).isEmpty();
    assertThat(doctor.library().grants()).isEmpty();
    assertBudgetIsClosed();

    // Nor does a further move bring the ended grant back.
    next.host().confirmAll(world.now());
    OwnerMove onwards = new OwnerMove(world, "s0", world.addController());
    onwards.importAt(onwards.exportFrom(next), minute(10));
    assertThat(doctor.library().grants()).isEmpty();
  }

  private ControllerNode hostWith(MemoryKeyStore keys) {
    ControllerNode node = world.addController(LedgerFiles.open(newPath()), keys);
    node.host().apply(world.now(), registry -> registry.registerSchema("schema", SCHEMA));
    return node;
  }

  private Path backUp(ControllerNode node) {
    world.settle();
    Path file = newPath();
    node.host().backUp(file);
    return file;
  }

  private ControllerNode restore(ControllerNode lost, Path backup, MemoryKeyStore keys) {
    lost.crash();
    Path directory = newPath();
    LedgerFiles.restore(backup, directory);
    return world.addController(LedgerFiles.open(directory), keys);
  }

  private Path newPath() {
    return folder.resolve("ledger-" + files++);
  }

  private Bytes presentCertificate() {
    world.settle();
    return world.catalog().stream("s0").orElseThrow().owner().certificate();
  }

  private static Bytes certify(Issuer issuer, Role role, String name, PublicKeys keys) {
    return issuer.issue(role, name, keys, Instant.EPOCH, START.plusSeconds(999));
  }

  private void export(ControllerNode node, Bytes certificate) {
    node.host().apply(world.now(), registry -> registry.exportOwner("s0", certificate));
  }

  private void importInto(ControllerNode node, String file) {
    node.host().apply(world.now(), registry -> registry.importOwner("s0", file, null));
  }

  private void assertImports(String file) {
    assertThat(move.importAt(file, minute(2)).credentials().epoch()).isOne();
  }

  private static void assertRefused(OwnerMove into, String file, String problem) {
    assertThatThrownBy(() -> into.importAt(file, minute(2)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(problem);
  }

  private void assertBudgetIsClosed() {
    assertThat(
            next.host()
                .<List<BudgetInfo>>inspect(world.now(), views -> views.budgets("s0", world.now())))
        .isNotEmpty()
        .allMatch(budget -> budget.remaining().signum() == 0);
  }
}
