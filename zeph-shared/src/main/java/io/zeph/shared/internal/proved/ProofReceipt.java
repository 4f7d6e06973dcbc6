package io.zeph.shared.internal.proved;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.crypto.internal.proof.FunctionException;
import io.zeph.crypto.internal.proof.Proof;
import io.zeph.crypto.internal.proof.Verifier;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.SignedHeader;
import io.zeph.shared.internal.wire.DigestInput;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * All that a third party needs to check a proved row, given the issuer's certificate and any
 * set-up. It shows no more than the transformer has seen.
 *
 * @param sensor its certificate
 * @param owner the certificate of the stream's owner, whose controller has signed the proof
 * @param verifiedAtMillis when the transformer verified it, on its own word
 * @param service its certificate
 * @param countersignature the service's. Without it, an owner could prove a bill under a tariff,
 *     zone or sensor of the owner's own choice, and show that as a receipt.
 */
public record ProofReceipt(
    FunctionPeriod period,
    Bytes sensor,
    List<SignedHeader> headers,
    Bytes owner,
    List<Long> outputs,
    Bytes proof,
    Bytes signature,
    long verifiedAtMillis,
    Bytes service,
    Bytes countersignature) {
  private static final String LABEL = "zeph/v2/receipt";

  public static final Format<ProofReceipt> FORMAT =
      Format.of(FormatId.PROOF_RECEIPT, ProofReceipt.class);

  /** One for each stream, function and window, however many valid proofs there are. */
  public String key() {
    return "%s/%d-%d/%s"
        .formatted(
            period.shape().function().hash().hex(),
            period.window().start(),
            period.window().end(),
            period.stream());
  }

  /** The service signs only what it has verified. */
  public ProofReceipt countersigned(PrivateKeys serviceKeys) {
    return new ProofReceipt(
        period,
        sensor,
        headers,
        owner,
        outputs,
        proof,
        signature,
        verifiedAtMillis,
        service,
        serviceKeys.sign(LABEL, digest()));
  }

  /** What a verifier must accept. Empty if the headers have a flaw, or the owner has not signed. */
  public Optional<Verifier.Claim> claim(PublicKeys ownerKeys) {
    if (period.flawOf(headers).isPresent()) {
      return Optional.empty();
    }
    Verifier.Claim claim = new Verifier.Claim(period.instance(headers), new Proof(outputs, proof));
    return Optional.of(claim)
        .filter(each -> period.isSignedBy(ownerKeys, each.instance(), each.proof(), signature));
  }

  /**
   * Checks everything, and trusts only the issuer. Certificates must have held when the transformer
   * verified it, and not be revoked now.
   *
   * @throws InvalidInputException with the first fault
   */
  public void verify(Trust trust, Setups setups) {
    Instant then = Instant.ofEpochMilli(verifiedAtMillis);
    Identity signer = certified(trust, sensor, Role.SENSOR, then);
    if (!headers.stream().allMatch(header -> header.isSignedBy(signer))) {
      throw new InvalidInputException(
          "a header is not signed by the sensor that is certified for its stream");
    }
    try {
      Verifier.Claim claim =
          claim(certified(trust, owner, Role.OWNER, then).keys())
              .orElseThrow(() -> new InvalidInputException(whyNoClaim()));
      if (setups.require(period.shape(), trust, then).verifier().verify(List.of(claim)).isEmpty()) {
        throw new InvalidInputException("the proof is invalid");
      }
    } catch (FunctionException | DateTimeException e) {
      throw new InvalidInputException("its function cannot be run: " + e.getMessage());
    }
    if (!certified(trust, service, Role.SERVICE, then)
        .keys()
        .verify(LABEL, digest(), countersignature)) {
      throw new InvalidInputException("the service has not signed this receipt");
    }
  }

  private Bytes digest() {
    ProofReceipt unsigned =
        new ProofReceipt(
            period,
            sensor,
            headers,
            owner,
            outputs,
            proof,
            signature,
            verifiedAtMillis,
            service,
            Bytes.EMPTY);
    return new DigestInput(FormatId.PROOF_RECEIPT)
        .bytes(Bytes.of(FORMAT.encode(unsigned)))
        .sha256(LABEL);
  }

  private String whyNoClaim() {
    return period
        .flawOf(headers)
        .map(
            flaw ->
                switch (flaw) {
                  case NOT_COVERED -> "the sensor's headers do not cover the window";
                  case BROKEN_CHAIN -> "the sensor's headers do not follow one another";
                  case READINGS_MISSING -> "a tick has no reading";
                })
        .orElse("the owner has not signed these outputs with this proof");
  }

  private static Identity certified(Trust trust, Bytes certificate, Role role, Instant then) {
    try {
      return trust.withoutExpiry().verify(certificate, role, then);
    } catch (UntrustedException e) {
      throw new InvalidInputException(
          "the %s's certificate is refused: %s".formatted(role.label(), e.getMessage()));
    }
  }
}
