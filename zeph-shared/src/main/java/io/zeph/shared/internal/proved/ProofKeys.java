package io.zeph.shared.internal.proved;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.crypto.internal.proof.Prover;
import io.zeph.crypto.internal.proof.SetupKeys;
import io.zeph.crypto.internal.proof.Verifier;
import org.jspecify.annotations.Nullable;

/** A program with the keys that it needs, if any. They are decoded on first use. Thread-safe. */
public final class ProofKeys {
  private final Program program;
  private final SetupKeys keys;
  private final Bytes id;
  private final Object decodingProver = new Object();
  private @Nullable Prover prover;
  private @Nullable Verifier verifier;

  ProofKeys(Program program, SetupKeys keys) {
    this.program = program;
    this.keys = keys;
    this.id =
        Hashes.sha256("zeph/v2/verifier", program.digest().toArray(), keys.verifying().toArray());
  }

  /** Equal for two parties exactly if one's proofs verify for the other. */
  public Bytes id() {
    return id;
  }

  public Program program() {
    return program;
  }

  /** The first call can take seconds. */
  public Prover prover() {
    synchronized (decodingProver) {
      if (prover == null) {
        prover = program.prover(keys);
      }
      return prover;
    }
  }

  public synchronized Verifier verifier() {
    if (verifier == null) {
      verifier = program.verifier(keys.verifying());
    }
    return verifier;
  }
}
