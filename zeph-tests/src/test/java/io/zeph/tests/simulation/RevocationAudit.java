package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.message.TrusteeAnswer;

/** Holds one party's answers against the revocation, once that party has been told of it. */
final class RevocationAudit {
  private final Stage stage;

  RevocationAudit(Stage stage) {
    this.stage = stage;
  }

  void onNewAnswer(byte[] message) {
    if (MaskedToken.FORMAT.matches(message)) {
      checkSender(MaskedToken.FORMAT.decodeTagged(message).party());
    } else if (Token.FORMAT.matches(message)) {
      Token token = Token.FORMAT.decodeTagged(message);
      checkSender(token.party());
      checkSet(token.setHash());
    } else if (TrusteeAnswer.FORMAT.matches(message)) {
      checkSet(TrusteeAnswer.FORMAT.decodeTagged(message).setHash());
    } else {
      checkSet(LightAnswer.FORMAT.decodeTagged(message).setHash());
    }
  }

  private void checkSender(Bytes controller) {
    Invariant.REVOCATION_LASTS.require(
        stage.cast().owners.stream()
            .noneMatch(owner -> owner.id().equals(controller) && stage.oracle().isRevoked(owner)),
        () -> "a revoked owner's token");
  }

  private void checkSet(Bytes hash) {
    Wire.Announced set = stage.wire().sets.get(hash);
    long owners =
        set.members().values().stream()
            .map(entry -> stage.cast().holderOf(entry.certificate()))
            .filter(owner -> !stage.oracle().isRevoked(owner))
            .distinct()
            .count();
    Invariant.REVOCATION_LASTS.require(
        owners >= set.plan().floor(), () -> "a revoked owner fills the floor of " + set.message());
  }
}
