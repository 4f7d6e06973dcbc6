package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Refusal;
import java.util.List;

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

  /** One for each seat of a batch. */
  static List<Reply> of(byte[] message) {
    if (ReadyBatch.FORMAT.matches(message)) {
      ReadyBatch it = ReadyBatch.FORMAT.decodeTagged(message);
      Wire.Slot slot = new Wire.Slot(it.plan(), it.windowStart());
      return it.members().stream()
          .map(
              member ->
                  new Reply(slot, it.party(), member, it.refusal(), it.deferred(), Bytes.EMPTY))
          .toList();
    }
    if (MaskedToken.FORMAT.matches(message)) {
      MaskedToken it = MaskedToken.FORMAT.decodeTagged(message);
      Wire.Slot slot = new Wire.Slot(it.plan(), it.windowStart());
      return Wire.seatsOf(it.descriptor()).stream()
          .map(member -> new Reply(slot, it.party(), member, null, false, Bytes.EMPTY))
          .toList();
    }
    if (Token.FORMAT.matches(message)) {
      Token it = Token.FORMAT.decodeTagged(message);
      return toSet(it.plan(), it.windowStart(), it.party(), null, it.setHash());
    }
    if (TrusteeAnswer.FORMAT.matches(message)) {
      TrusteeAnswer it = TrusteeAnswer.FORMAT.decodeTagged(message);
      return toSet(it.plan(), it.windowStart(), it.trustee(), it.refusal(), it.setHash());
    }
    if (LightAnswer.FORMAT.matches(message)) {
      LightAnswer it = LightAnswer.FORMAT.decodeTagged(message);
      return toSet(it.plan(), it.windowStart(), it.lightServer(), it.refusal(), it.setHash());
    }
    return List.of();
  }

  boolean isYes() {
    return refusal == null && !deferred;
  }

  private static List<Reply> toSet(
      Bytes plan, long start, Bytes sender, Refusal refusal, Bytes setHash) {
    return List.of(
        new Reply(new Wire.Slot(plan, start), sender, WHOLE_SET, refusal, false, setHash));
  }
}
