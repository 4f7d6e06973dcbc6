package io.zeph.crypto.internal.proof;

import io.zeph.crypto.internal.proof.ProofCodec.Encoder;
import java.util.BitSet;
import java.util.List;

/** Thread-safe. Runs on the calling thread only. */
public final class Verifier {
  public record Claim(Instance instance, Proof proof) {}

  /** As many as the library checks at once. More would only take memory. */
  private static final int BATCH = 64;

  private final SharedHandle handle;

  Verifier(long address) {
    handle = new SharedHandle(address, ProofCalls::verifierFree);
  }

  /**
   * The valid ones. Checks them in batches, and isolates the bad. Takes any bytes, outputs and
   * instances without throwing.
   */
  public BitSet verify(List<Claim> claims) {
    BitSet valid = new BitSet();
    for (int first = 0; first < claims.size(); first += BATCH) {
      Encoder out = new Encoder();
      out.list(
          claims.subList(first, Math.min(claims.size(), first + BATCH)),
          claim -> out.instance(claim.instance()).proof(claim.proof()));
      byte[] flags = handle.call(verifier -> ProofCalls.verify(verifier, out.array()));
      for (int i = 0; i < flags.length; i++) {
        valid.set(first + i, flags[i] == 1);
      }
    }
    return valid;
  }
}
