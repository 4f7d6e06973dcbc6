package io.zeph.cli.internal.http;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.shared.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;

/** TLS contexts from PEM files. */
final class Tls {
  private Tls() {}

  static SSLContext server(Path chainFile, Path keyFile) {
    Certificate[] chain = SmallFiles.parse(chainFile, Tls::certificates);
    PrivateKey key = SmallFiles.parse(keyFile, Tls::privateKey);
    try {
      if (!belongTogether(key, chain[0])) {
        throw new InvalidInputException(keyFile + ": this is not the key of " + chainFile);
      }
      char[] inMemoryOnly = "zeph".toCharArray();
      KeyStore store = emptyStore();
      store.setKeyEntry("server", key, inMemoryOnly, chain);
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store, inMemoryOnly);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), null, null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new InvalidInputException(chainFile + " and " + keyFile + ": " + e.getMessage());
    }
  }

  /** Trusts the authorities in one file, and no others. */
  static SSLContext client(Path authorities) {
    try {
      KeyStore store = emptyStore();
      for (Certificate authority : SmallFiles.parse(authorities, Tls::certificates)) {
        store.setCertificateEntry("authority" + store.size(), authority);
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new InvalidInputException(authorities + ": " + e.getMessage());
    }
  }

  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    return store;
  }

  /** Otherwise the daemon would start, and fail every handshake. */
  private static boolean belongTogether(PrivateKey key, Certificate certificate)
      throws GeneralSecurityException {
    if (!key.getAlgorithm().equals(certificate.getPublicKey().getAlgorithm())) {
      return false;
    }
    Signature signature =
        Signature.getInstance(
            switch (key.getAlgorithm()) {
              case "RSA" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> key.getAlgorithm();
            });
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(certificate.getPublicKey());
    return signature.verify(signed);
  }

  private static Certificate[] certificates(String pem) {
    try {
      Certificate[] found =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(pem.getBytes(StandardCharsets.UTF_8)))
              .toArray(Certificate[]::new);
      if (found.length == 0) {
        throw new CertificateException();
      }
      return found;
    } catch (CertificateException e) {
      throw new IllegalArgumentException("expected certificates in PEM", e);
    }
  }

  private static PrivateKey privateKey(String pem) {
    JcaPEMKeyConverter converter =
        new JcaPEMKeyConverter().setAlgorithmMapping(X9ObjectIdentifiers.id_ecPublicKey, "EC");
    try (PEMParser parser = new PEMParser(new StringReader(pem))) {
      for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
        if (block instanceof PrivateKeyInfo key) {
          return converter.getPrivateKey(key);
        }
        if (block instanceof PEMKeyPair pair) {
          return converter.getPrivateKey(pair.getPrivateKeyInfo());
        }
      }
      throw new IOException("no key");
    } catch (IOException | RuntimeException e) {
      throw new IllegalArgumentException("expected an unencrypted private key in PEM");
    }
  }
}
