package io.zeph.crypto.internal.identity;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.engine.Engine;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1Object;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.operator.ContentSigner;

/** The pieces of X.509 that requests, certificates and revocation lists share. */
final class X509 {
  static final AlgorithmIdentifier ED25519 =
      new AlgorithmIdentifier(new ASN1ObjectIdentifier("1.3.101.112"));

  private static final int MAX_NAME_BYTES = 4096;

  /**
   * An extension of the issuer's own certificate, in the arc for UUIDs. It says that the issuer was
   * made after 0.1.0, so that no server can claim that release's defaults for a schema.
   */
  static final ASN1ObjectIdentifier SAFE_SCHEMA_DEFAULTS =
      new ASN1ObjectIdentifier("2.25.337176551762783953498916072757133825181");

  private X509() {}

  /** A step that reads or writes ASN.1. */
  interface Step<T> {
    T run() throws IOException;
  }

  /** Bouncy Castle reports bad input with many kinds of exception. This makes them one. */
  static <T> T parsing(String what, Step<T> step) {
    try {
      return step.run();
    } catch (IOException | RuntimeException e) {
      throw new IllegalArgumentException(what + " is malformed", e);
    }
  }

  /** Accepts strict DER only, so that one certificate has one encoding. */
  static X509CertificateHolder certificate(Bytes der) {
    if (der.length() > Trust.MAX_CERTIFICATE_BYTES) {
      throw new IllegalArgumentException("the certificate is larger than 16 KiB");
    }
    return parsing(
        "the certificate",
        () -> {
          X509CertificateHolder holder = new X509CertificateHolder(der.toArray());
          if (!Arrays.equals(
              holder.toASN1Structure().getEncoded(ASN1Encoding.DER), der.toArray())) {
            throw new IOException("not DER");
          }
          return holder;
        });
  }

  /** A certificate that states no key usage allows them all. */
  static boolean allows(X509CertificateHolder certificate, int keyUsage) {
    return parsing(
        "the key usage",
        () -> {
          KeyUsage usage = KeyUsage.fromExtensions(certificate.getExtensions());
          return usage == null || usage.hasUsages(keyUsage);
        });
  }

  static Bytes der(ASN1Object object) {
    return Bytes.of(parsing("the object", () -> object.getEncoded(ASN1Encoding.DER)));
  }

  /** The text goes in as a UTF8String, so no character of it has a meaning. */
  static X500Name commonName(String name) {
    if (name.isEmpty() || name.getBytes(StandardCharsets.UTF_8).length > MAX_NAME_BYTES) {
      throw new IllegalArgumentException("a name needs 1 to " + MAX_NAME_BYTES + " bytes");
    }
    if (!StandardCharsets.UTF_8.newEncoder().canEncode(name)) {
      throw new IllegalArgumentException("a name must be valid Unicode");
    }
    return new X500NameBuilder().addRDN(BCStyle.CN, new DERUTF8String(name)).build();
  }

  static SubjectPublicKeyInfo keyInfo(byte[] ed25519Key) {
    return new SubjectPublicKeyInfo(ED25519, ed25519Key);
  }

  /** Signs one object with an Ed25519 private key. */
  static ContentSigner signer(Engine engine, byte[] privateKey) {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    return new ContentSigner() {
      @Override
      public AlgorithmIdentifier getAlgorithmIdentifier() {
        return ED25519;
      }

      @Override
      public OutputStream getOutputStream() {
        return content;
      }

      @Override
      public byte[] getSignature() {
        return engine.backend().sign(privateKey, content.toByteArray());
      }
    };
  }
}
