package io.zeph.cli.internal.identity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The manual's recipe for an existing CA, and what such a CA writes, with the real OpenSSL. */
class OpensslTest {
  private static final String CURVE = "ec -pkeyopt ec_paramgen_curve:P-256";
  private static final String PSS = " -sigopt rsa_padding_mode:pss";

  @TempDir Path folder;
  private final PrivateKeys keys = PrivateKeys.generate(new SecureRandom());

  @BeforeEach
  void request() throws Exception {
    assumeTrue(start("openssl version").waitFor() == 0, "openssl is not installed");
    Files.writeString(
        folder.resolve("home-a.csr"), keys.certificateRequestPem(Role.OWNER, "home-a"));
  }

  @Test
  void ownIssuer_isAcceptedByOpenssl() throws Exception {
    Duration day = Duration.ofDays(1);
    try (IssuerFolder issuer =
        IssuerFolder.create(folder, "ca", day, Clock.systemUTC(), new SecureRandom())) {
      issuer.publishRevocations(day);
      Files.writeString(
          folder.resolve("a.crt"),
          Pem.encodeCertificate(issuer.issue(text("home-a.csr"), Role.OWNER, "home-a", day)));
    }

    assertThat(run("openssl verify -crl_check -CAfile issuer.crt -CRLfile issuer.crl a.crt"))
        .contains("OK");
  }

  @Test
  void recipe_certifiesTheKeysOfARequest() throws Exception {
    Trust trust = authority(CURVE);
    run(recipe());

    assertThat(owner(trust).keys()).isEqualTo(keys.publicKeys());
  }

  @Test
  void recipe_takesNoNameRoleOrConstraintFromTheRequest() throws Exception {
    Trust trust = authority(CURVE);
    greedyRequest("trustee");
    run(recipe());

    assertThat(owner(trust).name()).isEqualTo("home-a");
    assertThat(run("openssl x509 -in home-a.crt -noout -text"))
        .contains("CA:FALSE")
        .doesNotContain("trustee");
  }

  @Test
  void verify_leafThatIsAnAuthority_throws() throws Exception {
    Trust trust = authority(CURVE);
    greedyRequest("owner");
    run(
        "openssl x509 -req -in home-a.csr -CA ca.crt -CAkey ca.key -copy_extensions copy -out"
            + " home-a.crt");

    assertThatThrownBy(() -> owner(trust)).hasMessageContaining("a CA certificate cannot");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rsa:2048", "rsa-pss -pkeyopt rsa_keygen_bits:2048"})
  void rsaPss_signsCertificatesAndLists_butNotOverSha1(String key) throws Exception {
    Trust trust = authority(key);
    run(recipe() + PSS + " -sha384");
    Identity owner = owner(trust);

    assertThat(run("openssl x509 -in home-a.crt -noout -text")).contains("rsassaPss");
    assertThat(trust.withRevocations(list("", PSS)).isRevoked(owner)).isTrue();

    run(recipe() + PSS + " -sha1");
    assertThatThrownBy(() -> owner(trust)).hasMessageContaining("accepted algorithm");
  }

  @Test
  void rsaPss_ofAnotherKey_throws() throws Exception {
    Trust trust = authority("rsa:2048");
    authority("rsa:2048");
    run(recipe() + PSS);

    assertThatThrownBy(() -> owner(trust)).hasMessageContaining("not signed by the pinned issuer");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2.5.29.27 = critical, ASN1:INTEGER:1                          | is a delta list
          2.5.29.27 = ASN1:INTEGER:1                                    | is a delta list
          issuingDistributionPoint = critical, onlyCA:TRUE              | covers only some
          issuingDistributionPoint = critical, onlyAA:TRUE              | covers only some
          issuingDistributionPoint = critical, onlysomereasons:superseded | covers only some
          issuingDistributionPoint = critical, fullname:URI:urn:shard:7 | covers only some
          issuingDistributionPoint = critical, indirectCRL:TRUE         | is an indirect list
          1.2.3.4 = critical, ASN1:NULL                                 | unknown critical extension
          """)
  void list_thatIsNotComplete_throws(String extension, String cause) throws Exception {
    Trust trust = authority(CURVE);
    run(recipe());
    Bytes list = list(extension, "");

    assertThatThrownBy(() -> trust.withRevocations(list)).hasMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"issuingDistributionPoint = critical, onlyuser:TRUE", "1.2.3.4 = ASN1:NULL"})
  void list_ofAllParties_revokes(String extension) throws Exception {
    Trust trust = authority(CURVE);
    run(recipe());

    assertThat(trust.withRevocations(list(extension, "")).isRevoked(owner(trust))).isTrue();
  }

  private static String recipe() throws IOException {
    Matcher block =
        Pattern.compile("(?s)```sh\n(key=.*?)\n```")
            .matcher(Files.readString(Path.of("../..", "docs", "operations.md")));
    assertThat(block.find()).isTrue();
    return block.group(1);
  }

  private Trust authority(String key) throws Exception {
    run(
        "openssl req -x509 -newkey "
            + key
            + " -noenc -keyout ca.key -out ca.crt -subj /CN=Existing");
    return Trust.of(Pem.decodeCertificate(text("ca.crt")));
  }

  private void greedyRequest(String role) throws Exception {
    run(
        """
        openssl req -newkey ed25519 -noenc -keyout a.key -out home-a.csr -subj /CN=notary \\
          -addext basicConstraints=critical,CA:TRUE \\
          -addext subjectAltName=URI:urn:zeph:role:%s,URI:urn:zeph:x25519:%s
        """
            .formatted(role, keys.publicKeys().agreement().hex()));
  }

  /** A list that names home-a's certificate. */
  private Bytes list(String extension, String options) throws Exception {
    Files.writeString(
        folder.resolve("ca.cnf"),
        """
        [ca]
        default_ca = own
        [own]
        database = index.txt
        certificate = ca.crt
        private_key = ca.key
        default_md = sha256
        default_crl_days = 30
        crl_extensions = list
        [list]
        """
            + extension
            + "\n");
    run(
        "touch index.txt; openssl ca -config ca.cnf -revoke home-a.crt -crl_reason keyCompromise;"
            + " openssl ca -config ca.cnf -gencrl -out ca.crl"
            + options);
    return Pem.decodeCrls(text("ca.crl")).get(0);
  }

  private Identity owner(Trust trust) throws IOException, UntrustedException {
    return trust.verify(Pem.decodeCertificate(text("home-a.crt")), Role.OWNER, Instant.now());
  }

  private String text(String file) throws IOException {
    return Files.readString(folder.resolve(file));
  }

  private String run(String script) throws Exception {
    Process process = start(script);
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  private Process start(String script) throws IOException {
    return new ProcessBuilder("sh", "-ec", script)
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .start();
  }
}
