package io.zeph.tests.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.controller.Enrolment;
import io.zeph.controller.GrantRequest;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.reader.HistoryReader;
import io.zeph.reader.StreamHistory;
import io.zeph.reader.Totals;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.StorageCommand;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Reader;
import io.zeph.tests.world.World;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whom a reader believes, when the server may side with a thief or with another owner. */
class ReaderTrustTest extends Archive {
  @TempDir Path state;

  @BeforeEach
  void grantTenSeconds() {
    upload(0, 10);
    grant(request("week", 0, 10L, null));
  }

  @Test
  void grantFromBeforeTheRevocation_isRefused_byReaderAndServer() {
    ReaderRequest.Sums sums =
        new ReaderRequest.Sums(
            ((StorageCommand.Grant) signedGrant().body().command()).terms().columns(),
            List.of(at(0).getEpochSecond(), at(10).getEpochSecond()));
    String pass = pass(STREAM, owner);
    assertThat(doctor.ask(STREAM, grantId(), null, sums)).isInstanceOf(ReaderAnswer.Sums.class);
    waitUntil(1000);
    host.host().addRevocations(revocation(15_000), world.now());

    assertThatThrownBy(this::granted).hasMessageContaining("the certificate is revoked");
    assertThatThrownBy(() -> owner.library().openWithPass(pass))
        .hasMessageContaining("the certificate is revoked");
    assertThat(doctor.ask(STREAM, grantId(), null, sums))
        .isEqualTo(new ReaderAnswer.Refused(ReaderAnswer.Reason.NO_GRANT));
  }

  @Test
  void revocation_isRemembered_whenTheServerHidesIt() {
    world.revoke(STREAM);
    assertThat(remembering().grants()).isEmpty();
    doctor.hideLists();

    assertThat(doctor.library().grants()).hasSize(1);
    assertThatThrownBy(() -> remembering().open(STREAM)).hasMessageContaining("revoked");
  }

  @Test
  void openStream_stopsOnceTheReaderHasHeardOfTheRevocation() {
    HistoryReader reader = doctor.library();
    StreamHistory history = reader.open(STREAM);
    world.revoke(STREAM);
    assertThat(reader.grants()).isEmpty();

    assertThatThrownBy(() -> history.totals(LEVEL, at(0), at(10))).hasMessageContaining("revoked");
  }

  @Test
  void listHandedToAReader_reachesTheParties() {
    doctor.builder().revocationList(Pem.encodeCrl(revocation(0))).build().grants();
    world.settle();

    assertThatThrownBy(() -> pass(STREAM, owner)).hasMessageContaining("revoked");
  }

  @Test
  void expiredList_stopsOnlyAReaderThatWasHandedOne() {
    Bytes old = world.issuer().revocationList(List.of(), at(0), at(5));
    HistoryReader strict = doctor.builder().revocationList(Pem.encodeCrl(old)).build();

    assertThatThrownBy(() -> strict.open(STREAM)).hasMessageContaining("list expired");
    assertThat(doctor.library().grants()).hasSize(1);

    world.revoke(world.issuer().revocationList(List.of(), at(5), at(60)));
    assertThat(strict.grants()).hasSize(1);
  }

  @Test
  void revokedService_isRefused() {
    BigInteger serial = Trust.parseUnverified(world.serviceCertificate()).serial();
    world.revoke(world.issuer().revocationList(List.of(serial), at(0), at(60)));

    assertThatThrownBy(this::granted).hasMessageContaining("the service's certificate is refused");
  }

  @Test
  void totals_areVerifiedOnlyAgainstAnOwnerThatIsNamedOrPinned() {
    Totals unnamed = level(remembering().open(STREAM));
    assertThat(unnamed.sum("level").longValueExact()).isEqualTo(expected(0, 10));
    assertThat(unnamed.isVerified()).isFalse();
    assertThat(level(remembering().open(STREAM)).isVerified()).isFalse();

    assertThat(level(doctor.builder().owner(OWNER).build().open(STREAM)).isVerified()).isTrue();
    assertThat(level(remembering().open(STREAM, OWNER)).isVerified()).isTrue();
    assertThat(level(remembering().open(STREAM)).isVerified()).isTrue();
  }

  @Test
  void anotherOwnerOfTheSameStreamId_isRefusedOnceTheFirstIsPinned() {
    remembering().open(STREAM, OWNER);
    try (World mallory = new World(1, SCHEMA, START)) {
      // The same issuer and service, with a server that lets somebody else have the id.
      ControllerNode node = mallory.addController();
      mallory.enrol(node, List.of(Enrolment.of("mallory", STREAM, "Watch")));
      GrantRequest same =
          GrantRequest.of("mallory", "week", doctor.publicKey(), List.of(STREAM), LEVEL, at(0));
      node.host().apply(mallory.now(), registry -> registry.grants().grant(same, true));
      Reader deceived = new Reader(mallory, doctor.keys());

      assertThat(deceived.library().open(STREAM).owner()).isEqualTo("mallory");
      assertThatThrownBy(() -> deceived.builder().stateDirectory(state).build().open(STREAM))
          .hasMessage("this key has no grant for the stream 'watch' from 'ada'");
    }
  }

  @Test
  void passOfAnotherOwnerThanTheNamedOne_isRefused() {
    String pass = pass(STREAM, owner);

    assertThatThrownBy(() -> owner.builder().owner("bob").build().openWithPass(pass))
        .hasMessage("the pass is not from 'bob'");
  }

  private HistoryReader remembering() {
    return doctor.builder().stateDirectory(state).build();
  }

  private Bytes revocation(int others) {
    List<BigInteger> serials = new ArrayList<>();
    IntStream.range(0, others)
        .forEach(i -> serials.add(BigInteger.ONE.shiftLeft(126).add(BigInteger.valueOf(i))));
    serials.add(world.catalog().stream(STREAM).orElseThrow().owner().serial());
    return world.issuer().revocationList(serials, Instant.ofEpochMilli(world.now()), at(9999));
  }

  private static Totals level(StreamHistory history) {
    return history.totals(LEVEL, at(0), at(10));
  }
}
