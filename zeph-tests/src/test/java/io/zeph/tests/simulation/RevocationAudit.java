package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.message.TrusteeAnswer;
import java.util.stream.Stream;

/** Holds one party's answers against the revocation, once that party has been told of it. */
final class RevocationAudit {
  private final Stage stage;

  RevocationAudit(Stage stage) {
    this.stage = stage;
  }

  void onNewAnswer(byte[] message) {
    if (MaskedToken.FORMAT.matches(message)) {
      MaskedToken token = MaskedToken.FORMAT.decodeTagged(message);
      checkSenders(
          Wire.seatsOf(token.descriptor()).stream()
              .map(stage.wire().rosters.get(token.plan())::get));
    } else if (Token.FORMAT.matches(message)) {
      Token token = Token.FORMAT.decodeTagged(message);
      checkSenders(
          stage.wire().sets.get(token.setHash()).members().values().stream()
              .filter(entry -> Roster.partyOf(entry).equals(token.party())));
      checkSet(token.setHash());
    } else if (TrusteeAnswer.FORMAT.matches(message)) {
      checkSet(TrusteeAnswer.FORMAT.decodeTagged(message).setHash());
    } else {
      checkSet(LightAnswer.FORMAT.decodeTagged(message).setHash());
    }
  }

  private void checkSenders(Stream<RosterEntry> covered) {
    Invariant.REVOCATION_LASTS.require(
        covered
            .map(entry -> stage.cast().holderOf(entry.certificate()))
            .noneMatch(stage.oracle()::isRevoked),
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
