package io.zeph.crypto.internal.identity;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.engine.Engine;
import java.math.BigInteger;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Collection;
import java.util.Date;
import org.bouncycastle.asn1.ASN1Object;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CRLNumber;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.X509v2CRLBuilder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.bc.BcX509ExtensionUtils;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.util.PrivateKeyFactory;
import org.bouncycastle.operator.ContentSigner;

/** A certificate authority with an Ed25519 key. Times are cut to whole seconds. Thread-safe. */
public final class Issuer {
  private static final int SERIAL_BITS = 127;

  private final Ed25519PrivateKeyParameters key;
  private final X509CertificateHolder certificate;
  private final SecureRandom random;
  private final Extension authorityKey;

  private Issuer(
      Ed25519PrivateKeyParameters key, X509CertificateHolder certificate, SecureRandom random) {
    this.key = key;
    this.certificate = certificate;
    this.random = random;
    this.authorityKey = authorityKey(certificate);
  }

  /** The issuer keeps {@code random}, for serial numbers. */
  public static Issuer create(
      String name, Instant notBefore, Instant notAfter, SecureRandom random) {
    Ed25519PrivateKeyParameters key = new Ed25519PrivateKeyParameters(random);
    X500Name self = X509.commonName(name);
    SubjectPublicKeyInfo keyInfo = keyInfo(key);
    X509v3CertificateBuilder builder = builder(self, self, keyInfo, notBefore, notAfter, random);
    return new Issuer(
        key,
        sign(
            builder,
            key,
            extension(Extension.basicConstraints, true, new BasicConstraints(0)),
            extension(X509.SAFE_SCHEMA_DEFAULTS, false, DERNull.INSTANCE),
            extension(
                Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign)),
            extension(
                Extension.subjectKeyIdentifier,
                false,
                new BcX509ExtensionUtils().createSubjectKeyIdentifier(keyInfo))),
        random);
  }

  /** Reads what {@link #toPem} wrote, or throws {@link IllegalArgumentException}. */
  public static Issuer fromPem(String pem, SecureRandom random) {
    X509CertificateHolder certificate = X509.certificate(Pem.decodeCertificate(pem));
    byte[] pkcs8 = Pem.decode(Pem.PRIVATE_KEY, pem).toArray();
    if (!(X509.parsing("the private key", () -> PrivateKeyFactory.createKey(pkcs8))
        instanceof Ed25519PrivateKeyParameters key)) {
      throw new IllegalArgumentException("the issuer's private key is not an Ed25519 key");
    }
    if (!keyInfo(key).equals(certificate.getSubjectPublicKeyInfo())) {
      throw new IllegalArgumentException("the private key does not belong to the certificate");
    }
    return new Issuer(key, certificate, random);
  }

  /** The certificate and the <b>unencrypted private key</b> (PKCS#8). */
  public String toPem() {
    PrivateKeyInfo pkcs8 =
        X509.parsing(
            "the private key",
            () -> new PrivateKeyInfo(X509.ED25519, new DEROctetString(key.getEncoded())));
    return Pem.encodeCertificate(certificate()) + Pem.encode(Pem.PRIVATE_KEY, X509.der(pkcs8));
  }

  /** The issuer's own certificate in DER, for others to pin. */
  public Bytes certificate() {
    return X509.der(certificate.toASN1Structure());
  }

  /** Returns the certificate in DER. */
  public Bytes issue(Role role, String name, PublicKeys keys, Instant notBefore, Instant notAfter) {
    Subject subject = new Subject(role, name, keys);
    X509v3CertificateBuilder builder =
        builder(
            certificate.getSubject(),
            X509.commonName(name),
            subject.keyInfo(),
            notBefore,
            notAfter,
            random);
    return X509.der(
        sign(
                builder,
                key,
                extension(Extension.basicConstraints, true, new BasicConstraints(false)),
                extension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature)),
                authorityKey,
                subject.alternativeNames())
            .toASN1Structure());
  }

  /**
   * Answers a PKCS#10 request. Only its role, name and keys are copied.
   *
   * @throws IllegalArgumentException if it is malformed, badly signed or for another role
   */
  public Bytes issue(String csrPem, Role expected, Instant notBefore, Instant notAfter) {
    Subject subject = Subject.ofRequest(Pem.decode(Pem.REQUEST, csrPem));
    if (subject.role() != expected) {
      throw new IllegalArgumentException(
          "the request is for the role " + subject.role().label() + ", not " + expected.label());
    }
    return issue(expected, subject.name(), subject.keys(), notBefore, notAfter);
  }

  /** A CRL in DER. Whoever holds it trusts nobody after {@code nextUpdate}, until given another. */
  public Bytes revocationList(
      Collection<BigInteger> serials, Instant thisUpdate, Instant nextUpdate) {
    requireOrder(thisUpdate, nextUpdate);
    X509v2CRLBuilder builder =
        new X509v2CRLBuilder(certificate.getSubject(), Date.from(thisUpdate))
            .setNextUpdate(Date.from(nextUpdate));
    serials.forEach(
        serial -> builder.addCRLEntry(serial, Date.from(thisUpdate), CRLReason.unspecified));
    CRLNumber number = new CRLNumber(BigInteger.valueOf(thisUpdate.toEpochMilli()));
    return X509.parsing(
        "the revocation list",
        () ->
            X509.der(
                builder
                    .addExtension(authorityKey)
                    .addExtension(Extension.cRLNumber, false, number)
                    .build(signer(key))
                    .toASN1Structure()));
  }

  private static ContentSigner signer(Ed25519PrivateKeyParameters key) {
    return X509.signer(Engine.current(), key.getEncoded());
  }

  private static Extension authorityKey(X509CertificateHolder certificate) {
    return extension(
        Extension.authorityKeyIdentifier,
        false,
        new BcX509ExtensionUtils()
            .createAuthorityKeyIdentifier(certificate.getSubjectPublicKeyInfo()));
  }

  private static X509v3CertificateBuilder builder(
      X500Name issuer,
      X500Name subject,
      SubjectPublicKeyInfo keyInfo,
      Instant notBefore,
      Instant notAfter,
      SecureRandom random) {
    requireOrder(notBefore, notAfter);
    BigInteger serial = new BigInteger(SERIAL_BITS, random).setBit(SERIAL_BITS - 1);
    return new X509v3CertificateBuilder(
        issuer, serial, Date.from(notBefore), Date.from(notAfter), subject, keyInfo);
  }

  private static X509CertificateHolder sign(
      X509v3CertificateBuilder builder, Ed25519PrivateKeyParameters key, Extension... extensions) {
    return X509.parsing(
        "the certificate",
        () -> {
          for (Extension extension : extensions) {
            builder.addExtension(extension);
          }
          return builder.build(signer(key));
        });
  }

  private static Extension extension(ASN1ObjectIdentifier id, boolean critical, ASN1Object value) {
    return new Extension(id, critical, X509.der(value).toArray());
  }

  private static SubjectPublicKeyInfo keyInfo(Ed25519PrivateKeyParameters key) {
    return X509.keyInfo(Engine.current().backend().signingKey(key.getEncoded()));
  }

  private static void requireOrder(Instant from, Instant until) {
    if (until.isBefore(from)) {
      throw new IllegalArgumentException("validity ends at " + until + ", before " + from);
    }
  }
}
