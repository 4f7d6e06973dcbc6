package io.zeph.shared.internal.proved;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.crypto.internal.proof.SetupKeys;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;

/**
 * The keys of one program's set-up, signed under a certificate of the issuer. Nothing in it is
 * secret, but whoever ran the set-up could forge proofs, so it must be the issuer's own.
 *
 * @param program its digest
 */
public record SetupFile(
    Bytes program, Bytes verifying, Bytes proving, Bytes certificate, Bytes signature) {
  public static final Format<SetupFile> FORMAT = Format.of(FormatId.SETUP_FILE, SetupFile.class);

  private static final String LABEL = "zeph/v2/setup";

  /** Runs the set-up, and signs its keys with those of a certificate for that role. */
  public static SetupFile run(Program program, PrivateKeys signer, Bytes certificate) {
    SetupKeys keys = program.setUp();
    Bytes signed = signedBytes(program.digest(), keys);
    return new SetupFile(
        program.digest(),
        keys.verifying(),
        keys.proving(),
        certificate,
        signer.sign(LABEL, signed));
  }

  /** The name under which a folder of set-ups has a program's. */
  public static String nameOf(Program program) {
    return program.digest().hex() + ".setup";
  }

  SetupKeys keys() {
    return new SetupKeys(verifying, proving);
  }

  boolean isSignedBy(Identity signer) {
    return signer.keys().verify(LABEL, signedBytes(program, keys()), signature);
  }

  private static Bytes signedBytes(Bytes program, SetupKeys keys) {
    return Hashes.sha256(
        LABEL, program.toArray(), keys.verifying().toArray(), keys.proving().toArray());
  }
}
