package io.zeph.tests.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.reader.HistoryReader;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.SealedRequest;
import io.zeph.shared.internal.history.SignedCommand;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** With a grant of its own making, the service could show a reader any history that it likes. */
class ForgedGrantsTest extends Archive {
  private final Stranger eve = new Stranger(world);
  private final String deployment = world.topics().deployment();

  @BeforeEach
  void grantAWeek() {
    upload(0, 10);
    grant(request("week", 0, 10L, null));
  }

  @Test
  void grant_underTheServicesCertificate_isRefused() {
    SignedCommand real = signedGrant();
    SignedCommand.Body body =
        new SignedCommand.Body(
            deployment, STREAM, 1, world.now(), world.serviceCertificate(), real.body().command());

    assertRefused(
        SignedCommand.sign(body, real.sealedKeys(), world.service().keys()),
        "its owner's certificate is refused");
  }

  @Test
  void grant_withKeysThatAnotherSealed_isRefused() {
    SignedCommand real = signedGrant();
    Bytes sealed =
        doctor
            .keys()
            .publicKeys()
            .seal(
                GrantKeys.LABEL, grantId(), GrantKeys.FORMAT.encode(grantedKeys()), world.random());

    assertRefused(
        new SignedCommand(real.encoded(), real.signature(), sealed), "its owner has not signed it");
  }

  @Test
  void grant_ofAnotherDeploymentOrStream_isRefused() {
    SignedCommand real = signedGrant();

    assertRefused(eve.signAgain(real, "elsewhere", STREAM), "another deployment");
    assertRefused(eve.signAgain(real, deployment, Stranger.STREAM), "does not fit the question");
  }

  @Test
  void grant_inPlaceOfAnother_isRefused() {
    SignedCommand week = signedGrant();
    grant(request("second", 0, 5L, null));

    assertRefused(week, "does not fit the question");
  }

  @Test
  void grantsOfTwoOwners_areNotMixed() {
    Bytes week = signedGrant().encoded();
    grant(request("second", 0, 5L, null));
    doctor.beLiedTo(
        reply ->
            reply instanceof ReaderAnswer.Keys keys && keys.grant().encoded().equals(week)
                ? new ReaderAnswer.Keys(eve.signAgain(keys.grant(), deployment, STREAM))
                : reply);

    assertThatThrownBy(() -> doctor.library().open(STREAM))
        .hasMessageContaining("several owners claim");
  }

  @Test
  void service_withAnOwnersCertificate_isNotTalkedTo() {
    String certificate = Pem.encodeCertificate(annotation().certificate());

    assertThatThrownBy(() -> doctor.builder().serviceCertificate(certificate).build())
        .hasMessageContaining("the service's certificate is refused");
  }

  @Test
  void answerToAnEarlierQuestion_isRefused() {
    List<List<byte[]>> answers = new ArrayList<>();
    HistoryReader reader =
        doctor
            .builder()
            .transport(
                question -> {
                  answers.add(doctor.exchange(question));
                  return answers.get(0);
                })
            .build();

    assertThatThrownBy(() -> reader.open(STREAM)).hasMessageContaining("not from the service");
  }

  @Test
  void question_thatTheServiceCannotOpen_isAnsweredAtOnce() {
    SealedRequest question =
        new SealedRequest(
            doctor.keys().publicKeys(),
            Bytes.of(new byte[SealedRequest.ID_LENGTH]),
            STREAM,
            Bytes.of(new byte[64]));

    world.logs().append(world.topics().records(), STREAM, SealedRequest.FORMAT.encode(question));
    world.settle();

    assertThat(world.logs().of(world.topics().answers()))
        .map(answer -> SealedRequest.Answer.FORMAT.decode(answer.value()).box())
        .containsExactly(Bytes.EMPTY);
  }

  private void assertRefused(SignedCommand forged, String cause) {
    doctor.beLiedTo(
        reply -> reply instanceof ReaderAnswer.Keys ? new ReaderAnswer.Keys(forged) : reply);
    assertThatThrownBy(this::granted).hasMessageContaining(cause);
  }
}
