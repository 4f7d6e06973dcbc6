package io.zeph.crypto.internal.identity;

import io.zeph.crypto.internal.Bytes;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509CertificateHolder;
import org.jspecify.annotations.Nullable;

/**
 * Accepts the certificates that one pinned issuer signed directly. Signatures are checked once and
 * remembered; role, expiry and revocation are checked on every call. Immutable and thread-safe.
 */
public final class Trust {
  public static final int MAX_CERTIFICATE_BYTES = 16 * 1024;

  private static final int CACHED_CERTIFICATES = 32_768;
  private static final String NOT_SIGNED =
      "the certificate is not signed by the pinned issuer with an accepted algorithm";
  private static final Set<ASN1ObjectIdentifier> UNDERSTOOD_EXTENSIONS =
      Set.of(Extension.basicConstraints, Extension.keyUsage, Extension.subjectAlternativeName);

  private final PinnedIssuer issuer;
  private final Map<Bytes, Identity> authentic;
  private final Revocations revocations;
  private final @Nullable Instant revocationsExpire;

  private Trust(
      PinnedIssuer issuer,
      Map<Bytes, Identity> authentic,
      Revocations revocations,
      boolean expires) {
    this.issuer = issuer;
    this.authentic = authentic;
    this.revocations = revocations;
    this.revocationsExpire = expires ? revocations.expiry() : null;
  }

  /** Pins a CA certificate in DER, or throws {@link IllegalArgumentException}. */
  public static Trust of(Bytes issuerCertificate) {

    return new Trust(
        new PinnedIssuer(issuerCertificate), new ConcurrentHashMap<>(), Revocations.NONE, false);
  }

  public Bytes issuerCertificate() {
    return issuer.der();
  }

  /** False if the issuer itself shows that its deployments began after 0.1.0. */
  public boolean mayHaveOldSchemas() {
    return !issuer.has(X509.SAFE_SCHEMA_DEFAULTS);
  }

  /**
   * Checks a CRL in DER.
   *
   * @throws IllegalArgumentException if it is malformed, incomplete or not signed by the issuer
   */
  public RevocationList read(Bytes crlDer) {
    return RevocationList.read(crlDer, issuer);
  }

  /**
   * Adds a CRL that the holder's operator gave, who thereby asks for a current one: once every list
   * is past its {@code nextUpdate}, all certificates are refused. Throws as {@link #read} does.
   */
  public Trust withRevocations(Bytes crlDer) {
    return new Trust(issuer, authentic, revocations.with(read(crlDer)), true);
  }

  /** The same for every CRL in a PEM text. */
  public Trust withRevocations(String pem) {
    Trust all = this;
    for (Bytes list : Pem.decodeCrls(pem)) {
      all = all.withRevocations(list);
    }
    return all;
  }

  /**
   * Adds a list that came from anybody else. It can put off an expiry, but sets none: otherwise any
   * old list would stop a deployment whose issuer never meant to send another.
   */
  public Trust with(RevocationList list) {
    return new Trust(issuer, authentic, revocations.with(list), revocationsExpire != null);
  }

  /** The same revocations, however old the lists are. */
  public Trust withoutExpiry() {
    return new Trust(issuer, authentic, revocations, false);
  }

  public Instant issuerExpiry() {
    return issuer.notAfter();
  }

  /** When it will trust nobody for want of a current list, if it asks for one. */
  public Optional<Instant> revocationsExpiry() {
    return Optional.ofNullable(revocationsExpire);
  }

  public Revocations revocations() {
    return revocations;
  }

  public Identity verify(Bytes certificate, Role expected, Instant now) throws UntrustedException {
    Identity identity = authentic.get(certificate);
    if (identity == null) {
      identity = authenticate(certificate);
      // An order of use would need a lock. Those who hold more parties than this keep their
      // identities.
      if (authentic.size() >= CACHED_CERTIFICATES) {
        authentic.clear();
      }
      authentic.put(certificate, identity);
    }
    return judge(identity, expected, now);
  }

  /** As {@link #verify}, for a caller who keeps the result, so that this need not. */
  public Identity verifyOnce(Bytes certificate, Role expected, Instant now)
      throws UntrustedException {
    return judge(authenticate(certificate), expected, now);
  }

  private Identity judge(Identity identity, Role expected, Instant now) throws UntrustedException {
    if (identity.role() != expected) {
      throw new UntrustedException(
          "the certificate's role is " + identity.role().label() + ", not " + expected.label());
    }
    String lapse = lapse(identity, now);
    if (lapse != null) {
      throw new UntrustedException(lapse);
    }
    return identity;
  }

  /**
   * Whether an identity that {@link #verify} returned before is still valid and not revoked. It
   * checks no signature, so it says nothing of an identity from anywhere else.
   */
  public boolean isCurrent(Identity identity, Instant now) {
    return lapse(identity, now) == null;
  }

  /**
   * Whether any certificate can hold at a time: the issuer's own does, and the lists are current.
   */
  public boolean vouchesAt(Instant now) {
    return issuer.isValidAt(now) && (revocationsExpire == null || !now.isAfter(revocationsExpire));
  }

  /**
   * What a certificate says, if the issuer signed it. Role, expiry and revocation are left to the
   * caller, who also keeps the result.
   */
  public Optional<Identity> signedByIssuer(Bytes certificate) {
    try {
      return Optional.of(authenticate(certificate));
    } catch (UntrustedException e) {
      return Optional.empty();
    }
  }

  public boolean isRevoked(Identity identity) {
    return revocations.names(identity.serial());
  }

  /** What a certificate claims, <b>unchecked</b>, or an {@link IllegalArgumentException}. */
  public static Identity parseUnverified(Bytes certificate) {
    UsualCertificate usual = UsualCertificate.read(certificate);
    return usual != null ? usual.identity() : parseAnyLayout(certificate);
  }

  static Identity parseAnyLayout(Bytes certificate) {
    return identity(X509.certificate(certificate), certificate);
  }

  /** Why an authentic identity does not hold at this time, or null if it does. */
  private @Nullable String lapse(Identity identity, Instant now) {
    if (now.isBefore(identity.notBefore())) {
      return "the certificate is not valid before " + identity.notBefore();
    }
    if (now.isAfter(identity.notAfter())) {
      return "the certificate expired at " + identity.notAfter();
    }
    if (!issuer.isValidAt(now)) {
      return "the issuer's certificate is not valid at " + now;
    }
    if (isRevoked(identity)) {
      return "the certificate is revoked";
    }
    if (revocationsExpire != null && now.isAfter(revocationsExpire)) {
      return "the revocation list expired at " + revocationsExpire;
    }
    return null;
  }

  private Identity authenticate(Bytes der) throws UntrustedException {
    UsualCertificate usual = UsualCertificate.read(der);
    if (usual == null || !issuer.hasExactName(usual.issuer())) {
      return authenticateAnyLayout(der);
    }
    if (!issuer.signed(usual.signed())) {
      throw new UntrustedException(NOT_SIGNED);
    }
    return usual.identity();
  }

  private Identity authenticateAnyLayout(Bytes der) throws UntrustedException {
    try {
      X509CertificateHolder certificate = X509.certificate(der);
      if (!issuer.hasName(certificate.getIssuer())
          || !certificate
              .toASN1Structure()
              .getTBSCertificate()
              .getSignature()
              .equals(certificate.getSignatureAlgorithm())
          || !issuer.signed(X509.parsing("the certificate", () -> Signed.split(der)))) {
        throw new UntrustedException(NOT_SIGNED);
      }
      Identity identity = identity(certificate, der);
      requireSigningPartyProfile(certificate);
      return identity;
    } catch (IllegalArgumentException e) {
      throw new UntrustedException(String.valueOf(e.getMessage()));
    }
  }

  private static void requireSigningPartyProfile(X509CertificateHolder certificate)
      throws UntrustedException {
    if (PinnedIssuer.isAuthority(certificate)) {
      throw new UntrustedException("a CA certificate cannot stand for a party");
    }
    Set<?> critical = certificate.getCriticalExtensionOIDs();
    if (!UNDERSTOOD_EXTENSIONS.containsAll(critical)) {
      throw new UntrustedException("the certificate has an unknown critical extension");
    }
    if (!X509.allows(certificate, KeyUsage.digitalSignature)) {
      throw new UntrustedException("the certificate's key may not sign");
    }
  }

  private static Identity identity(X509CertificateHolder certificate, Bytes der) {
    Subject subject =
        Subject.read(
            certificate.getSubject(),
            certificate.getSubjectPublicKeyInfo(),
            certificate.getExtensions());
    return X509.parsing(
        "the certificate",
        () ->
            new Identity(
                subject.role(),
                subject.name(),
                subject.keys(),
                der,
                certificate.getSerialNumber(),
                certificate.getNotBefore().toInstant(),
                certificate.getNotAfter().toInstant()));
  }
}
