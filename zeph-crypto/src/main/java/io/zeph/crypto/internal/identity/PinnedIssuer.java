package io.zeph.crypto.internal.identity;

import io.zeph.crypto.internal.Bytes;
import java.security.cert.CertificateException;
import java.time.Instant;
import java.util.Set;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.cert.CertException;
import org.bouncycastle.cert.X509CRLHolder;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.operator.ContentVerifierProvider;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.bc.BcEdDSAContentVerifierProviderBuilder;
import org.bouncycastle.operator.jcajce.JcaContentVerifierProviderBuilder;

/** Tells what one issuer signed. */
final class PinnedIssuer {
  // Leaves out MD5 and SHA-1, whose collisions can forge certificates.
  private static final Set<ASN1ObjectIdentifier> ALGORITHMS =
      Set.of(
          X509.ED25519.getAlgorithm(),
          X9ObjectIdentifiers.ecdsa_with_SHA256,
          X9ObjectIdentifiers.ecdsa_with_SHA384,
          X9ObjectIdentifiers.ecdsa_with_SHA512,
          PKCSObjectIdentifiers.sha256WithRSAEncryption,
          PKCSObjectIdentifiers.sha384WithRSAEncryption,
          PKCSObjectIdentifiers.sha512WithRSAEncryption);

  private final Bytes der;
  private final X509CertificateHolder certificate;
  private final ContentVerifierProvider verifiers;
  private final Instant notBefore;
  private final Instant notAfter;

  PinnedIssuer(Bytes der) {
    String what = "the issuer's certificate";
    this.der = der;
    this.certificate = X509.certificate(der);
    this.notBefore = X509.parsing(what, certificate::getNotBefore).toInstant();
    this.notAfter = X509.parsing(what, certificate::getNotAfter).toInstant();
    if (!isAuthority(certificate)) {
      throw new IllegalArgumentException(what + " is not a CA certificate");
    }
    this.verifiers = verifiers(certificate);
  }

  static boolean isAuthority(X509CertificateHolder certificate) {
    return X509.parsing(
        "the certificate",
        () -> {
          BasicConstraints limits = BasicConstraints.fromExtensions(certificate.getExtensions());
          return limits != null && limits.isCA();
        });
  }

  Bytes der() {
    return der;
  }

  boolean isValidAt(Instant now) {
    return !now.isBefore(notBefore) && !now.isAfter(notAfter);
  }

  boolean signed(X509CertificateHolder issued) {
    try {
      return issued.getIssuer().equals(certificate.getSubject())
          && isStrong(issued.getSignatureAlgorithm())
          && issued.isSignatureValid(verifiers);
    } catch (CertException | RuntimeException e) {
      return false;
    }
  }

  boolean signed(X509CRLHolder list) {
    try {
      return list.getIssuer().equals(certificate.getSubject())
          && isStrong(list.toASN1Structure().getSignatureAlgorithm())
          && list.isSignatureValid(verifiers);
    } catch (CertException | RuntimeException e) {
      return false;
    }
  }

  private static boolean isStrong(AlgorithmIdentifier algorithm) {
    return ALGORITHMS.contains(algorithm.getAlgorithm());
  }

  private static ContentVerifierProvider verifiers(X509CertificateHolder certificate) {
    try {
      // Bouncy Castle's Ed25519 is several times faster than the JDK's.
      return certificate.getSubjectPublicKeyInfo().getAlgorithm().equals(X509.ED25519)
          ? new BcEdDSAContentVerifierProviderBuilder().build(certificate)
          : new JcaContentVerifierProviderBuilder().build(certificate);
    } catch (OperatorCreationException | CertificateException e) {
      throw new IllegalArgumentException("the issuer's key cannot be used", e);
    }
  }
}
