package io.zeph.tests.fuzz;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.Credentials;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;

/** Certificates, revocation lists, signing requests, key files and a device's credentials. */
final class CertificatesTarget implements FuzzTarget {
  private static final Instant NOW = Instant.ofEpochMilli(Scene.START);
  private static final Instant END = Instant.parse("2100-01-01T00:00:00Z");

  private interface Decoder {
    void decode(Bytes input) throws UntrustedException;
  }

  private record Kind(Bytes seed, Decoder decoder) {}

  private final List<Kind> kinds;

  CertificatesTarget() {
    try (Scene scene = new Scene()) {
      Issuer issuer = scene.world.issuer();
      SecureRandom random = scene.world.random();
      Trust trust = Trust.of(issuer.certificate());
      PrivateKeys keys = PrivateKeys.generate(random);
      Bytes certificate = issuer.issue(Role.OWNER, "a", keys.publicKeys(), Instant.EPOCH, END);
      Bytes request =
          Bytes.of(
              Base64.getMimeDecoder()
                  .decode(
                      keys.certificateRequestPem(Role.OWNER, "a").replaceAll("-----.*-----", "")));
      Credentials credentials =
          new Credentials("test", "a", 1, 0, keys.seed(), "name: x", List.of(), false, null, true);
      kinds =
          List.of(
              new Kind(certificate, der -> trust.verify(der, Role.OWNER, NOW)),
              new Kind(certificate, Trust::parseUnverified),
              new Kind(issuer.certificate(), Trust::of),
              new Kind(
                  issuer.revocationList(List.of(BigInteger.TEN), NOW, END), trust::withRevocations),
              new Kind(request, der -> issuer.issue(requestPem(der), Role.OWNER, NOW, END)),
              new Kind(Bytes.utf8(issuer.toPem()), pem -> Issuer.fromPem(text(pem), random)),
              new Kind(
                  Bytes.utf8(Pem.encodeCertificate(certificate)),
                  pem -> Pem.decodeCertificate(text(pem))),
              new Kind(Bytes.utf8(credentials.toText()), line -> Credentials.fromText(text(line))),
              new Kind(
                  keys.publicKeys().seal("label", request, new byte[16], random),
                  box -> keys.open("label", request, box)));
    }
  }

  @Override
  public List<byte[]> seeds() {
    return IntStream.range(0, kinds.size())
        .mapToObj(i -> FuzzTarget.withKind(i, kinds.get(i).seed().toArray()))
        .toList();
  }

  @Override
  public boolean run(byte[] input) {
    try {
      kinds
          .get(FuzzTarget.kind(input, kinds.size()))
          .decoder()
          .decode(Bytes.of(FuzzTarget.body(input)));
      return true;
    } catch (UntrustedException | IllegalArgumentException | InvalidInputException e) {
      return false;
    }
  }

  private static String text(Bytes bytes) {
    return new String(bytes.toArray(), StandardCharsets.UTF_8);
  }

  private static String requestPem(Bytes der) {
    return "-----BEGIN CERTIFICATE REQUEST-----\n%s\n-----END CERTIFICATE REQUEST-----\n"
        .formatted(Base64.getMimeEncoder().encodeToString(der.toArray()));
  }
}
