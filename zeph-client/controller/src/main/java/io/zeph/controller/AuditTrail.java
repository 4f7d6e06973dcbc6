package io.zeph.controller;

import io.zeph.controller.internal.audit.AuditFile;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.runtime.PemInput;
import io.zeph.shared.InvalidInputException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An owner's history of consent and releases, from {@link PrivacyController#auditTrail}, whose hash
 * chain and signature have been checked. That needs no controller and no network. Immutable.
 */
public final class AuditTrail {
  private final AuditFile file;

  private AuditTrail(AuditFile file) {
    this.file = file;
  }

  /**
   * Checks an export.
   *
   * @param issuerCertificate in PEM
   * @param revocationList the issuer's, in PEM, or null to accept a certificate that was revoked
   * @throws InvalidInputException if it was altered, or its signer had no valid certificate
   */
  public static AuditTrail verify(
      String export, String issuerCertificate, @Nullable String revocationList) {
    Trust trust;
    try {
      trust = Trust.of(PemInput.certificate("the issuer's certificate", issuerCertificate));
      if (revocationList != null) {
        trust = trust.withRevocations(revocationList).withoutExpiry();
      }
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(String.valueOf(e.getMessage()));
    }
    return new AuditTrail(AuditFile.verify(export, trust));
  }

  /**
   * Checks that nothing of an earlier export has been changed or dropped.
   *
   * @throws InvalidInputException with the first entry that differs
   */
  public void requireExtends(AuditTrail earlier) {
    file.requireExtends(earlier.file);
  }

  /** The certified name of the owner. */
  public String owner() {
    return file.owner();
  }

  /** The deployment of the controller that exported it. */
  public String deployment() {
    return file.deployment();
  }

  /** By the controller's clock. */
  public Instant exportedAt() {
    return file.exportedAt();
  }

  /** One JSON object each, oldest first. */
  public List<String> entries() {
    return file.entries();
  }

  /** The SHA-256 of the last entry in hex, which stands for all of them. */
  public String head() {
    return file.head();
  }
}
