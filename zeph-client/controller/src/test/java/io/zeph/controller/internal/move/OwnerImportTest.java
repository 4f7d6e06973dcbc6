package io.zeph.controller.internal.move;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.controller.PolicyText;
import io.zeph.controller.internal.Deployment;
import io.zeph.controller.internal.budget.ReleasePurpose;
import io.zeph.controller.internal.budget.Spending;
import io.zeph.controller.internal.grant.HistoryRows;
import io.zeph.controller.internal.owner.StreamTransfer;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Windows;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files that are sealed to the right key, which anybody can do, but have the wrong content. */
class OwnerImportTest {
  private static final HistoryRows NO_HISTORY = new HistoryRows(List.of(), List.of(), List.of());

  private Deployment zeph;
  private PrivateKeys old;
  private PublicKeys recipient;

  @BeforeEach
  void start(@TempDir Path folder) {
    zeph = new Deployment(folder.resolve("data"));
    zeph.enrol("neighbour", 1, PolicyText.PRIVATE);
    old = PrivateKeys.generate(zeph.random);
    String request =
        zeph.host.change(zeph.now, registry -> registry.createOwners(List.of("ada"))).get("ada");
    Bytes certificate =
        zeph.issuer.issue(request, Role.OWNER, Deployment.at(0), Deployment.at(9 * Deployment.DAY));
    zeph.host.apply(zeph.now, registry -> registry.installCertificates(Map.of("ada", certificate)));
    recipient = Trust.parseUnverified(certificate).keys();
  }

  @AfterEach
  void stop() {
    zeph.close();
  }

  @Test
  void file_isTaken_thoughTheOldCertificateHasExpiredSince() {
    MoveFile file = sealed(moved("zeph", "ada", 1, NO_HISTORY), old, recipient);
    zeph.now += 2 * Deployment.DAY;

    take(file);

    assertRefused(file, "imported already");
  }

  @Test
  void file_ofAnotherKeyNameOrDeployment_isRefused() {
    assertRefused(
        sealed(moved("zeph", "ada", 1, NO_HISTORY), PrivateKeys.generate(zeph.random), recipient),
        "not signed by the owner 'ada'");
    assertRefused(
        sealed(moved("zeph", "bob", 1, NO_HISTORY), old, recipient),
        "not signed by the owner 'ada'");
    assertRefused(
        sealed(moved("staging", "ada", 1, NO_HISTORY), old, recipient),
        "from the deployment 'staging'");
  }

  @Test
  void file_thatItsRecipientHasSealedAgain_isRefused() {
    PrivateKeys first = PrivateKeys.generate(zeph.random);
    MoveFile file = sealed(moved("zeph", "ada", 1, NO_HISTORY), old, first.publicKeys());
    byte[] plain = first.open(MoveFile.SEAL_LABEL, file.recipient(), file.sealed()).orElseThrow();

    assertRefused(
        new MoveFile(
            recipient.id(),
            recipient.seal(MoveFile.SEAL_LABEL, recipient.id(), plain, zeph.random)),
        "not signed by the owner");
  }

  @Test
  void file_thatWouldTouchOtherOwners_isRefused() {
    HistoryRows pass =
        new HistoryRows(
            List.of(), List.of(new HistoryRows.Pass("neighbour0", "key", 1, 1)), List.of());
    HistoryRows rule =
        new HistoryRows(List.of(), List.of(), List.of(new HistoryRows.Rule("neighbour0", 0, 1, 1)));

    for (HistoryRows rows : List.of(pass, rule)) {
      assertRefused(sealed(moved("zeph", "ada", 1, rows), old, recipient), "not the owner's");
    }
    assertRefused(
        sealed(moved("zeph", "ada", Long.MAX_VALUE, NO_HISTORY), old, recipient),
        "after the year 9999");
  }

  @Test
  void file_thatWouldSpendAnotherOwnersTime_isRefused() {
    ReleasePurpose.Series series =
        new ReleasePurpose.Series(
            Bytes.EMPTY,
            "analytics",
            "q",
            "Meter",
            Disclosure.Scope.POPULATION,
            new Windows(Deployment.HOUR, Windows.UTC),
            0);
    ReleasePurpose purpose =
        new ReleasePurpose(series, List.of("use"), List.of(), List.of("use"), true, List.of());
    Spending spending =
        new Spending(
            Long.MIN_VALUE, List.of(new Spending.OfTrack("neighbour0", purpose, List.of())));
    MovedOwner honest = moved("zeph", "ada", 1, NO_HISTORY);

    assertRefused(
        sealed(
            new MovedOwner(
                "zeph",
                honest.certificate(),
                zeph.now,
                honest.streams(),
                spending,
                NO_HISTORY,
                honest.audit()),
            old,
            recipient),
        "not the owner's");
  }

  @Test
  void file_withABrokenAuditTrail_isRefused() {
    MovedOwner honest = moved("zeph", "ada", 1, NO_HISTORY);
    for (MovedAudit audit :
        List.of(MovedAudit.of(List.of("{\"number\":2}")), new MovedAudit(Bytes.utf8("junk")))) {
      MovedOwner moved =
          new MovedOwner(
              "zeph",
              honest.certificate(),
              zeph.now,
              honest.streams(),
              honest.spending(),
              NO_HISTORY,
              audit);
      assertRefused(sealed(moved, old, recipient), "audit trail is damaged");
    }
  }

  private MovedOwner moved(String deployment, String name, long version, HistoryRows history) {
    Bytes certificate =
        zeph.issuer.issue(
            Role.OWNER, name, old.publicKeys(), Deployment.at(0), Deployment.at(Deployment.DAY));
    return new MovedOwner(
        deployment,
        certificate,
        zeph.now,
        new StreamTransfer.Streams(version, List.of(), Map.of()),
        new Spending(Long.MIN_VALUE, List.of()),
        history,
        MovedAudit.of(List.of()));
  }

  private MoveFile sealed(MovedOwner moved, PrivateKeys signer, PublicKeys to) {
    return MoveFile.seal(moved, signer::sign, to, zeph.random);
  }

  private void take(MoveFile file) {
    zeph.host.apply(zeph.now, registry -> registry.importOwner("ada", file.toText(), null));
  }

  private void assertRefused(MoveFile file, String problem) {
    assertThatThrownBy(() -> take(file))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(problem);
  }
}
