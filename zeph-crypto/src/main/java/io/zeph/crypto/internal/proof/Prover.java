package io.zeph.crypto.internal.proof;

import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.proof.ProofCodec.Decoder;
import io.zeph.crypto.internal.proof.ProofCodec.Encoder;
import java.util.List;
import java.util.Optional;

/** Thread-safe. Runs on the calling thread only, in a time that depends on the readings. */
public final class Prover {
  private final SharedHandle handle;

  Prover(long address) {
    handle = new SharedHandle(address, ProofCalls::proverFree);
  }

  /**
   * Empty if a check fails, or anything else that depends on the readings. Verifies its own proof,
   * and throws {@link FunctionException} if that fails.
   *
   * @param blindings for each input, one for each batch
   */
  public Optional<Proof> prove(Instance instance, long[][] readings, List<List<Secret>> blindings) {
    Encoder out = new Encoder().instance(instance).readings(readings);
    out.list(blindings, input -> out.list(input, blinding -> out.bytes(blinding.expose())));
    Decoder in = new Decoder(handle.call(prover -> ProofCalls.prove(prover, out.array())));
    return in.list(() -> new Proof(in.list(in::number), in.bytes())).stream().findFirst();
  }
}
