package io.zeph.cli.internal.identity;

import static io.zeph.cli.internal.daemon.Polling.await;
import static io.zeph.cli.internal.daemon.Ran.zeph;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jwt.JWTClaimsSet;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.ApiException;
import io.zeph.cli.internal.http.ErrorCode;
import io.zeph.cli.internal.identity.IssuerApi.Answer;
import io.zeph.cli.internal.identity.IssuerApi.Application;
import io.zeph.cli.internal.oidc.SigningProvider;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IssuerServiceTest {
  @TempDir Path folder;
  private RunningIssuer service;
  private IssuerClient client;
  private Trust trust;

  @BeforeEach
  void start() throws IOException {
    zeph("issuer", "create", "--dir", folder.resolve("issuer"), "--name", "Test").succeeded();
    trust = Trust.of(Pem.decodeCertificate(Files.readString(folder.resolve("issuer/issuer.crt"))));
    service = new RunningIssuer(folder);
    client =
        new IssuerClient(
            new ApiClient(service.url, Files.readString(service.tokenFile).strip(), null));
  }

  @AfterEach
  void stop() {
    service.close();
  }

  @Test
  void token_certifiesOnlyTheRequestThatItIsBoundTo_andOnlyOnce() throws Exception {
    String request = request(Role.OWNER, "ada");
    SigningProvider provider = service.provider;
    Supplier<JWTClaimsSet.Builder> good =
        () ->
            provider
                .claims("1", "page")
                .claim("name", "ada")
                .claim("nonce", IssuerApi.nonce(request));
    Application sound = new Application(request, provider.sign(good.get()));

    List<Answer> answers =
        client.certify(
            List.of(
                new Application(request(Role.OWNER, "ada"), sound.idToken()),
                new Application(request, provider.sign(good.get().claim("nonce", null))),
                new Application(request, provider.sign(good.get().audience("other"))),
                new Application(request, "nonsense"),
                new Application(
                    request,
                    provider.sign(good.get().expirationTime(SigningProvider.inSeconds(-600)))),
                new Application(request, provider.signWithUnknownKey(good.get())),
                new Application(request, provider.sign(good.get().claim("name", "bob"))),
                new Application("no request", sound.idToken()),
                apply("1", "ada", request(Role.SERVICE, "ada")),
                sound,
                sound));

    assertThat(codes(answers))
        .containsExactly(
            "invalid_token",
            "invalid_token",
            "invalid_token",
            "invalid_token",
            "expired_token",
            "unknown_key",
            "invalid_input",
            "invalid_input",
            "invalid_input",
            "",
            "");
    assertThat(answers.toString()).doesNotContain(sound.idToken());
    assertThat(verify(answers.get(9), Instant.now()).name()).isEqualTo("ada");
    assertThat(client.certify(List.of(sound)))
        .containsExactly(answers.get(9))
        .contains(answers.get(10));
  }

  @Test
  void subject_hasOneName_andANameOneSubject() throws IOException {
    Path byHand = Files.writeString(folder.resolve("cy.csr"), request(Role.OWNER, "cy"));
    onOwner("issue", "cy", byHand.toString());
    assertThat(
            codes(client.certify(List.of(apply("1", "ada"), apply("1", "ada"), apply("1", "bob")))))
        .containsExactly("", "conflict", "conflict");

    onOwner("revoke", "ada");
    onOwner("revoke", "cy");

    assertThat(
            codes(
                client.certify(
                    List.of(
                        apply("1", "bob"),
                        apply("2", "ada"),
                        apply("3", "cy"),
                        apply("1", "ada")))))
        .containsExactly("conflict", "conflict", "conflict", "");
  }

  @Test
  void nameWithoutAnAccount_afterRevocation_goesOnlyToKeysThatTheOperatorCertifies()
      throws IOException {
    Path file = folder.resolve("cy.csr");
    onOwner("issue", "cy", Files.writeString(file, request(Role.OWNER, "cy")).toString());
    onOwner("revoke", "cy");
    String anew = request(Role.OWNER, "cy");
    assertThat(client.certify(List.of(apply("1", "cy", anew))).get(0).error().message())
        .contains("operator must certify its new keys");

    onOwner("issue", "cy", Files.writeString(file, anew).toString());
    assertThat(codes(client.certify(List.of(apply("2", "cy"), apply("1", "cy", anew)))))
        .containsExactly("conflict", "");

    onOwner("revoke", "cy");
    assertThat(codes(client.certify(List.of(apply("2", "cy"), apply("1", "cy")))))
        .containsExactly("conflict", "");
  }

  @Test
  void renewal_waitsUntilDue_happensOnce_andNotAfterRevocation() throws Exception {
    Answer first = client.certify(List.of(apply("1", "ada"))).get(0);
    List<String> old = List.of(first.certificate());
    service.skipTo(Duration.ofDays(240));
    assertThat(client.renew(old)).containsExactly(first);

    service.skipTo(Duration.ofDays(245));
    Answer second = client.renew(old).get(0);

    assertThat(verify(second, Instant.now().plus(Duration.ofDays(600))).keys())
        .isEqualTo(verify(first, Instant.now()).keys());
    assertThat(client.renew(old)).containsExactly(second);
    Path request = Files.writeString(folder.resolve("s.csr"), request(Role.SERVICE, "s"));
    String ofService =
        zeph(
                "issuer",
                "issue",
                "--dir",
                folder.resolve("issuer"),
                "--role",
                "service",
                "--name",
                "s",
                request)
            .succeeded();
    onOwner("revoke", "ada");
    assertThat(codes(client.renew(List.of(first.certificate(), ofService, "nonsense"))))
        .containsExactly("conflict", "invalid_input", "invalid_input");
  }

  @Test
  void list_followsRevocations_andIsSignedAnewBeforeItExpires() throws Exception {
    Identity ada = verify(client.certify(List.of(apply("1", "ada"))).get(0), Instant.now());
    IssuerApi.CurrentList first = client.revocations("");
    assertThat(client.revocations(first.id()).pem()).isNull();
    Instant later = Instant.now().plus(Duration.ofDays(8));
    assertThat(trust.withRevocations(first.pem()).isCurrent(ada, Instant.now())).isTrue();
    assertThat(trust.withRevocations(first.pem()).isCurrent(ada, later)).isFalse();

    service.skipTo(Duration.ofDays(2));
    await().until(() -> current().isCurrent(ada, later));

    onOwner("revoke", "ada");
    await().until(() -> current().isRevoked(ada));
  }

  @Test
  void wholeBatch_withoutTheRoleOrTheProvider_orTooLarge_isRefused() {
    Application ada = apply("1", "ada");
    String reader = RunningIssuer.createToken(folder, "read").succeeded().strip();
    for (String token : Arrays.asList(null, reader)) {
      IssuerClient stranger = new IssuerClient(new ApiClient(service.url, token, null));
      String code = token == null ? "(unauthenticated)" : "(forbidden)";
      assertThatThrownBy(() -> stranger.certify(List.of(ada))).hasMessageContaining(code);
      assertThatThrownBy(() -> stranger.renew(List.of(""))).hasMessageContaining(code);
    }
    assertThatThrownBy(() -> client.renew(Collections.nCopies(1001, "")))
        .hasMessageContaining("(batch_too_large)");

    service.provider.close();

    assertThatThrownBy(() -> client.certify(List.of(ada)))
        .isInstanceOfSatisfying(
            ApiException.class,
            e -> assertThat(e.code()).isEqualTo(ErrorCode.PROVIDER_UNAVAILABLE));
  }

  @Test
  void manual_hasEveryKey() throws IOException {
    assertThat(Files.readString(Path.of("../../docs/operations.md")))
        .contains(IssuerDaemon.KEYS.stream().map(key -> "`" + key.key() + "`").toList());
  }

  private Trust current() throws IOException {
    try (InputStream list =
        new ApiClient(service.url, null, null).open("GET", "/issuer.crl", null)) {
      return trust.withRevocations(SmallFiles.read(list, "list"));
    }
  }

  private void onOwner(String command, String name, String... more) {
    List<Object> words =
        new ArrayList<>(
            List.of(
                "issuer",
                command,
                "--dir",
                folder.resolve("issuer"),
                "--role",
                "owner",
                "--name",
                name));
    words.addAll(List.of(more));
    zeph(words.toArray()).succeeded();
  }

  private Application apply(String subject, String name) {
    return apply(subject, name, request(Role.OWNER, name));
  }

  private Application apply(String subject, String name, String request) {
    return new Application(request, service.idToken(subject, name, IssuerApi.nonce(request)));
  }

  private Identity verify(Answer answer, Instant at) throws UntrustedException {
    return trust.verify(Pem.decodeCertificate(answer.certificate()), Role.OWNER, at);
  }

  private static String request(Role role, String name) {
    return PrivateKeys.generate(new SecureRandom()).certificateRequestPem(role, name);
  }

  private static List<String> codes(List<Answer> answers) {
    return answers.stream().map(each -> each.error() == null ? "" : each.error().code()).toList();
  }
}
