package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Refusal;
import java.util.Optional;

/**
 * What a controller, a trustee or a light server says about a window.
 *
 * @param member the seat that it is about, or {@link #WHOLE_SET}
 * @param refusal null if it is none
 * @param setHash of the set that it answers; empty if it is about a seat
 */
record Reply(
    Wire.Slot slot, Bytes sender, int member, Refusal refusal, boolean deferred, Bytes setHash) {
  static final int WHOLE_SET = -1;

  static Optional<Reply> of(byte[] message) {
    Reply reply = null;
    if (ReadyBatch.FORMAT.matches(message)) {
      ReadyBatch it = ReadyBatch.FORMAT.decodeTagged(message);
      reply =
          new Reply(
              new Wire.Slot(it.plan(), it.windowStart()),
              it.party(),
              it.members().get(0),
              it.refusal(),
              it.deferred(),
              Bytes.EMPTY);
    } else if (MaskedToken.FORMAT.matches(message)) {
      MaskedToken it = MaskedToken.FORMAT.decodeTagged(message);
      reply =
          new Reply(
              new Wire.Slot(it.plan(), it.windowStart()),
              it.party(),
              it.descriptor().members().get(0),
              null,
              false,
              Bytes.EMPTY);
    } else if (Token.FORMAT.matches(message)) {
      Token it = Token.FORMAT.decodeTagged(message);
      reply = toSet(it.plan(), it.windowStart(), it.party(), null, it.setHash());
    } else if (TrusteeAnswer.FORMAT.matches(message)) {
      TrusteeAnswer it = TrusteeAnswer.FORMAT.decodeTagged(message);
      reply = toSet(it.plan(), it.windowStart(), it.trustee(), it.refusal(), it.setHash());
    } else if (LightAnswer.FORMAT.matches(message)) {
      LightAnswer it = LightAnswer.FORMAT.decodeTagged(message);
      reply = toSet(it.plan(), it.windowStart(), it.lightServer(), it.refusal(), it.setHash());
    }
    return Optional.ofNullable(reply);
  }

  boolean isYes() {
    return refusal == null && !deferred;
  }

  private static Reply toSet(Bytes plan, long start, Bytes sender, Refusal refusal, Bytes setHash) {
    return new Reply(new Wire.Slot(plan, start), sender, WHOLE_SET, refusal, false, setHash);
  }
}
