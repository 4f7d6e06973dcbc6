package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.Ready;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Refusal;
import java.util.Optional;

/**
 * What a controller, a trustee or a light server says about a window.
 *
 * @param member the seat that it is about, or {@link #WHOLE_SET}
 * @param refusal null if it is none
 */
record Reply(Wire.Slot slot, Bytes sender, int member, Refusal refusal, boolean deferred) {
  static final int WHOLE_SET = -1;

  static Optional<Reply> of(byte[] message) {
    Reply reply = null;
    if (Ready.FORMAT.matches(message)) {
      Ready it = Ready.FORMAT.decodeTagged(message);
      reply =
          new Reply(
              new Wire.Slot(it.plan(), it.windowStart()),
              it.controller(),
              it.member(),
              it.refusal(),
              it.deferred());
    } else if (MaskedToken.FORMAT.matches(message)) {
      MaskedToken it = MaskedToken.FORMAT.decodeTagged(message);
      reply =
          new Reply(
              new Wire.Slot(it.plan(), it.windowStart()),
              it.controller(),
              it.descriptor().member(),
              null,
              false);
    } else if (Token.FORMAT.matches(message)) {
      Token it = Token.FORMAT.decodeTagged(message);
      reply = toSet(it.plan(), it.windowStart(), it.controller(), null);
    } else if (TrusteeAnswer.FORMAT.matches(message)) {
      TrusteeAnswer it = TrusteeAnswer.FORMAT.decodeTagged(message);
      reply = toSet(it.plan(), it.windowStart(), it.trustee(), it.refusal());
    } else if (LightAnswer.FORMAT.matches(message)) {
      LightAnswer it = LightAnswer.FORMAT.decodeTagged(message);
      reply = toSet(it.plan(), it.windowStart(), it.lightServer(), it.refusal());
    }
    return Optional.ofNullable(reply);
  }

  boolean isYes() {
    return refusal == null && !deferred;
  }

  private static Reply toSet(Bytes plan, long start, Bytes sender, Refusal refusal) {
    return new Reply(new Wire.Slot(plan, start), sender, WHOLE_SET, refusal, false);
  }
}
