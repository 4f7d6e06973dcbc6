package io.zeph.crypto.internal.identity;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.engine.Engine;
import java.io.IOException;
import java.io.OutputStream;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.spec.PSSParameterSpec;
import java.time.Instant;
import java.util.Set;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.operator.ContentVerifier;
import org.bouncycastle.operator.ContentVerifierProvider;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentVerifierProviderBuilder;
import org.jspecify.annotations.Nullable;

/** Checks that a certificate or a revocation list was signed by the one issuer that is trusted. */
final class PinnedIssuer {
  // Leaves out MD5 and SHA-1, whose collisions can forge certificates.
  private static final Set<ASN1ObjectIdentifier> ALGORITHMS =
      Set.of(
          X9ObjectIdentifiers.ecdsa_with_SHA256,
          X9ObjectIdentifiers.ecdsa_with_SHA384,
          X9ObjectIdentifiers.ecdsa_with_SHA512,
          PKCSObjectIdentifiers.sha256WithRSAEncryption,
          PKCSObjectIdentifiers.sha384WithRSAEncryption,
          PKCSObjectIdentifiers.sha512WithRSAEncryption);

  private static final String PSS = "RSASSA-PSS";
  private static final Set<String> PSS_HASHES = Set.of("SHA-256", "SHA-384", "SHA-512");

  private final Bytes der;
  private final X509CertificateHolder certificate;
  private final Bytes name;

  // Null for an Ed25519 key, which the engine checks.
  private final @Nullable ContentVerifierProvider verifiers;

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
    this.name = X509.der(certificate.getSubject());
    SubjectPublicKeyInfo key = certificate.getSubjectPublicKeyInfo();
    boolean edwards = key.getAlgorithm().equals(X509.ED25519);
    if (edwards && X509.parsing(what, this::key).length != PublicKeys.KEY_LENGTH) {
      throw new IllegalArgumentException("the issuer's key cannot be used");
    }
    this.verifiers = edwards ? null : verifiers(certificate);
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

  boolean has(ASN1ObjectIdentifier extension) {
    return certificate.getExtension(extension) != null;
  }

  Instant notAfter() {
    return notAfter;
  }

  boolean isValidAt(Instant now) {
    return !now.isBefore(notBefore) && !now.isAfter(notAfter);
  }

  boolean hasName(X500Name name) {
    return name.equals(certificate.getSubject());
  }

  /** Whether this is its name in DER. Other encodings can stand for the same name. */
  boolean hasExactName(Bytes encoded) {
    return name.equals(encoded);
  }

  boolean maySignLists() {
    return X509.allows(certificate, KeyUsage.cRLSign);
  }

  boolean signed(Signed object) {
    AlgorithmIdentifier algorithm = object.algorithm();
    if (verifiers == null) {
      return algorithm.getAlgorithm().equals(X509.ED25519.getAlgorithm())
          && Engine.current().backend().verify(key(), object.content(), object.signature());
    }
    try {
      if (algorithm.getAlgorithm().equals(PKCSObjectIdentifiers.id_RSASSA_PSS)) {
        return signedWithPss(object);
      }
      if (!ALGORITHMS.contains(algorithm.getAlgorithm())) {
        return false;
      }
      ContentVerifier verifier = verifiers.get(algorithm);
      try (OutputStream out = verifier.getOutputStream()) {
        out.write(object.content());
      }
      return verifier.verify(object.signature());
    } catch (GeneralSecurityException
        | OperatorCreationException
        | IOException
        | RuntimeException e) {
      return false;
    }
  }

  /** RSA-PSS names its hash in parameters, whose default is SHA-1 (RFC 4055, 3.1). */
  private boolean signedWithPss(Signed object) throws GeneralSecurityException, IOException {
    AlgorithmParameters encoded = AlgorithmParameters.getInstance(PSS);
    encoded.init(object.algorithm().getParameters().toASN1Primitive().getEncoded());
    PSSParameterSpec parameters = encoded.getParameterSpec(PSSParameterSpec.class);
    if (!PSS_HASHES.contains(parameters.getDigestAlgorithm())) {
      return false;
    }
    Signature verifier = Signature.getInstance(PSS);
    verifier.setParameter(parameters);
    verifier.initVerify(
        new JcaX509CertificateConverter().getCertificate(certificate).getPublicKey());
    verifier.update(object.content());
    return verifier.verify(object.signature());
  }

  private byte[] key() {
    return certificate.getSubjectPublicKeyInfo().getPublicKeyData().getOctets();
  }

  private static ContentVerifierProvider verifiers(X509CertificateHolder certificate) {
    try {
      return new JcaContentVerifierProviderBuilder().build(certificate);
    } catch (OperatorCreationException | CertificateException e) {
      throw new IllegalArgumentException("the issuer's key cannot be used", e);
    }
  }
}
