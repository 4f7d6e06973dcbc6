package io.zeph.cli.internal.http;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.Date;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Makes a TLS certificate for the loopback address. */
public final class SelfSigned {
  private SelfSigned() {}

  public static HttpSettings.Certified write(Path folder, String name) throws Exception {
    return write(
        folder, name, KeyPairGenerator.getInstance("EC").generateKeyPair(), "SHA256withECDSA");
  }

  static HttpSettings.Certified write(Path folder, String name, KeyPair keys, String signature)
      throws Exception {
    X500Name subject = new X500Name("CN=" + name);
    Instant now = Instant.now();
    Object certificate =
        new JcaX509v3CertificateBuilder(
                subject,
                BigInteger.ONE,
                Date.from(now.minusSeconds(60)),
                Date.from(now.plusSeconds(3600)),
                subject,
                keys.getPublic())
            .addExtension(
                Extension.subjectAlternativeName,
                false,
                new GeneralNames(new GeneralName(GeneralName.iPAddress, "127.0.0.1")))
            .build(new JcaContentSignerBuilder(signature).build(keys.getPrivate()));
    return new HttpSettings.Certified(
        pem(folder.resolve(name + ".crt"), certificate),
        pem(
            folder.resolve(name + ".key"),
            new JcaPKCS8Generator(keys.getPrivate(), null).generate()));
  }

  static Path pem(Path file, Object content) throws IOException {
    try (JcaPEMWriter writer = new JcaPEMWriter(Files.newBufferedWriter(file))) {
      writer.writeObject(content);
    }
    return file;
  }
}
