package io.zeph.cli.internal.http;

import static io.zeph.cli.internal.daemon.Ran.zeph;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zeph.cli.internal.config.Tls;
import io.zeph.shared.InvalidInputException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TlsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"RSA,2048,SHA256withRSA", "EC,256,SHA256withECDSA", "Ed25519,255,Ed25519"})
  void key_ofEachKindAndEncoding_servesItsOwnCertificateAlone(
      String algorithm, int bits, String signature) throws Exception {
    KeyPairGenerator generator =
        KeyPairGenerator.getInstance(algorithm, new BouncyCastleProvider());
    generator.initialize(bits);
    KeyPair keys = generator.generateKeyPair();
    HttpSettings.Certified mine = SelfSigned.write(folder, "mine", keys, signature);
    Path traditional = SelfSigned.pem(folder.resolve("traditional.key"), keys.getPrivate());
    HttpSettings.Certified other = SelfSigned.write(folder, "other");

    for (Path key : List.of(mine.key(), traditional)) {
      try (ApiServer server = serve(new HttpSettings.Certified(mine.certificate(), key))) {
        zeph("health", "--url", server.url(), "--ca-file", mine.certificate()).succeeded();
      }
      assertThatThrownBy(() -> Tls.server(other.certificate(), key))
          .hasMessage(key + ": this is not the key of " + other.certificate());
    }
  }

  @Test
  void expiry_isThatOfTheCertificate(@TempDir Path own) throws Exception {
    assertThat(SelfSigned.write(own, "hour").expiry())
        .isBetween(Instant.now().plusSeconds(3500), Instant.now().plusSeconds(3600));
  }

  @Test
  void certificate_ofAnotherHost_isRefused() throws Exception {
    HttpSettings.Certified mine = SelfSigned.write(folder, "mine");
    try (ApiServer server = serve(mine)) {
      String byName = server.url().replace("127.0.0.1", "localhost");
      zeph("health", "--url", byName, "--ca-file", mine.certificate()).failed(1, "TLS failed");
    }
  }

  @Test
  void file_ofTheWrongKind_isNamedAndNotQuoted() throws Exception {
    HttpSettings.Certified mine = SelfSigned.write(folder, "mine");
    Path damaged =
        Files.writeString(
            folder.resolve("damaged"), Files.readString(mine.key()).replaceFirst("\n.", "\n!"));

    for (Path file : List.of(mine.key(), damaged)) {
      assertThatThrownBy(() -> Tls.client(file))
          .isInstanceOf(InvalidInputException.class)
          .hasMessage(file + ": expected certificates in PEM");
    }
    for (Path file : List.of(mine.certificate(), damaged)) {
      assertThatThrownBy(() -> Tls.server(mine.certificate(), file))
          .isInstanceOf(InvalidInputException.class)
          .hasMessage(file + ": expected an unencrypted private key in PEM");
    }
  }

  private ApiServer serve(HttpSettings.Certified tls) throws Exception {
    Path tokens = folder.resolve("tokens.json");
    if (!Files.exists(tokens)) {
      zeph("token", "create", "--name", "reader", "--role", "read", "--file", tokens).succeeded();
    }
    return ApiServer.start(
        new HttpSettings(HttpSettings.LOOPBACK, 0, new TokenFile(tokens), tls, 1000),
        List.of(Route.get("/health/ready", Access.OPEN, call -> call.reply(Map.of()))),
        new SimpleMeterRegistry());
  }
}
