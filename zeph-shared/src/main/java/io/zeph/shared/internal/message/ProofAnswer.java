package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Words;
import java.util.List;

/**
 * A controller's answer to the set of a proved function's window, in place of a token. It has an
 * HMAC tag under the plan's channel key.
 *
 * @param outputs empty, like the proof and the signature, unless the outcome is {@code PROVED}
 * @param signature the owner's, since anybody can make another Groth16 proof out of one
 */
public record ProofAnswer(
    Bytes plan,
    Bytes party,
    long windowStart,
    Bytes setHash,
    Outcome outcome,
    List<Long> outputs,
    Words pseudonyms,
    Bytes proof,
    Bytes signature) {
  public static final Format<ProofAnswer> FORMAT =
      Format.of(FormatId.PROOF_ANSWER, ProofAnswer.class);

  public enum Outcome {
    PROVED,
    /**
     * One of the function's checks has failed. Which one would tell more than the owner approved.
     */
    CHECK_FAILED,
    /** The readings do not open the sensor's commitments. */
    UNPROVABLE
  }
}
