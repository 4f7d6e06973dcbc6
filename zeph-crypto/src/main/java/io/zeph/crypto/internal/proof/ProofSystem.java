package io.zeph.crypto.internal.proof;

/** The back ends. docs/cryptography.md has both. */
public enum ProofSystem {
  /** Needs no set-up, and proves fast. Its proofs grow with the function. */
  SIGMA,
  /** Needs a set-up, and proves slowly. Its proofs are small, and quick to verify. */
  GROTH16
}
