package io.zeph.cli.internal.config;

import io.zeph.shared.InvalidInputException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import nl.altindag.ssl.SSLFactory;
import nl.altindag.ssl.pem.util.PemUtils;
import org.bouncycastle.jce.provider.BouncyCastleProvider;

/** TLS contexts from PEM files. */
public final class Tls {
  private Tls() {}

  public static SSLContext server(Path chainFile, Path keyFile) {
    List<X509Certificate> chain = certificates(chainFile);
    PrivateKey key = read(keyFile, PemUtils::parsePrivateKey, "an unencrypted private key");
    if (!belongTogether(key, chain.get(0))) {
      throw new InvalidInputException(keyFile + ": this is not the key of " + chainFile);
    }
    return SSLFactory.builder()
        .withIdentityMaterial(
            key, "in memory only".toCharArray(), chain.toArray(Certificate[]::new))
        .build()
        .getSslContext();
  }

  /** Trusts the authorities in one file, and no others. */
  public static SSLContext client(Path authorities) {
    return SSLFactory.builder()
        .withTrustMaterial(certificates(authorities))
        .build()
        .getSslContext();
  }

  public static List<X509Certificate> certificates(Path file) {
    return read(file, PemUtils::parseCertificate, "certificates");
  }

  private static <T> T read(Path file, Function<String, T> parser, String expected) {
    String pem = SmallFiles.read(file);
    try {
      return parser.apply(pem);
    } catch (RuntimeException e) {
      // The parser's own message may quote the file, which may hold a key.
      throw new InvalidInputException(file + ": expected " + expected + " in PEM");
    }
  }

  /** Without this check, a daemon with the wrong key would start and then fail every handshake. */
  private static boolean belongTogether(PrivateKey key, Certificate certificate) {
    try {
      // PemUtils has installed this provider, in which a key's algorithm also names a signature.
      Signature signature =
          Signature.getInstance(key.getAlgorithm(), BouncyCastleProvider.PROVIDER_NAME);
      signature.initSign(key);
      byte[] signed = signature.sign();
      signature.initVerify(certificate.getPublicKey());
      return signature.verify(signed);
    } catch (GeneralSecurityException e) {
      return false;
    }
  }
}
