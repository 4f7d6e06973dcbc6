package io.zeph.tests.browser;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.cli.internal.config.Setting;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.controller.ControllerDaemon;
import io.zeph.cli.internal.controller.ControllerSettings;
import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.ApiRole;
import io.zeph.cli.internal.http.Caller;
import io.zeph.cli.internal.http.HttpSettings;
import io.zeph.cli.internal.http.SignInSettings;
import io.zeph.cli.internal.http.TokenFile;
import io.zeph.cli.internal.identity.IssuerDaemon;
import io.zeph.cli.internal.oidc.MockProvider;
import io.zeph.cli.internal.server.KafkaProbe;
import io.zeph.cli.internal.server.ServerCommand;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.producer.DeviceIdentity;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Both pages with a real OpenID provider, and the issuer service. {@link PagesTest} runs these. */
class SignInCases extends OnDemo {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final String SCHEMA =
      """
      name: Kettle
      description: Kettle
      tick: 1m
      metadataAttributes:
        - {name: tariff, type: enum, symbols: [Flat, Night], description: As on your bill}
        - {name: postcode, type: [string, optional]}
      streamAttributes: [{name: watts, type: integer, min: 0, max: 3000}]
      streamPolicyOptions: [{name: totals, option: aggregate, clients: [10], window: [1h]}]
      """;

  private static Daemon parts;
  private static MockProvider provider;

  @BeforeAll
  static void startProvider() {
    parts = new Daemon();
    provider = parts.open(MockProvider::start);
    // The provider's form names a style sheet on the internet.
    browser.driver().executeCdpCommand("Network.enable", Map.of());
    browser
        .driver()
        .executeCdpCommand("Network.setBlockedURLs", Map.of("urls", List.of("https://*")));
  }

  @AfterAll
  static void stop() {
    parts.close();
  }

  @Test
  void newOwner_signsUp_addsADevice_choosesAPolicy_andIsErased() throws IOException {
    Path home = Files.createDirectories(folder.resolve("sign-up/issuer")).getParent();
    Issuer maker = Issuer.create("maker", days(-1), days(1), RANDOM);
    DeviceIdentity kettle = DeviceIdentity.generate();
    String token =
        new TokenFile(home.resolve("tokens.json"))
            .create(new Caller("host", Set.of(ApiRole.ADMIN), null), RANDOM);
    Settings settings = controllerSettings(home, maker);
    Daemon first = parts.open(Daemon::new);
    String url = ControllerDaemon.start(first, settings).url();
    ApiClient admin = new ApiClient(url, token, null);
    deployment.registerSchema("schema", SCHEMA);
    admin.send("POST", "/v1/schemas", Map.of("yaml", SCHEMA));
    provider.user("ada-17", Map.of("preferred_username", "Ada"));

    browser.open(url);
    browser.click("Sign in with your account");
    authorizeAs("ada-17");
    browser.sees("main", "signed in as Ada");
    assertThat(admin.get("/v1/owners")).isEmpty();
    browser.assertReadsWellOnAPhone();
    browser.click("Create my account");
    authorizeAs("somebody-else");
    browser.sees("main", "another account than you signed in with");
    assertThat(admin.get("/v1/owners").at("/0/certified").asBoolean()).isFalse();
    browser.click("Create my account");
    authorizeAs("ada-17");
    browser.sees("#choices", "No device yet");
    assertThat(browser.driver().getCurrentUrl()).isEqualTo(url + "/");
    String owner = admin.get("/v1/owners").at("/0/name").asText();

    browser.click("Add a device");
    browser.sees("dialog", "Its certificate");
    upload(Files.writeString(home.resolve("device.key"), kettle.secretText()));
    browser.sees("dialog", "BEGIN CERTIFICATE", "This is needed");
    browser.find("dialog .entry select").sendKeys("Night");
    Issuer stranger = Issuer.create("stranger", days(-1), days(1), RANDOM);
    upload(Files.writeString(home.resolve("forged.crt"), certify(stranger, kettle)));
    browser.sees("dialog", "neither the issuer nor a pinned maker");
    browser.assertFitsAPhone();
    // As PowerShell saves it.
    String saved = certify(maker, kettle).replace("\n", "\r\n");
    upload(Files.writeString(home.resolve("device.crt"), saved, StandardCharsets.UTF_16));
    browser.sees("dialog", "kettle-1 is added", owner);
    browser.assertFitsAPhone();
    browser.click("Download its file");
    String stream = "/v1/owners/" + owner + "/streams/kettle-1";
    assertThat(
            kettle.unseal(
                browser.downloaded(".credentials"), deployment.folder().issuerCertificate(), owner))
        .isEqualTo(admin.get(stream + "/credentials").get("credentials").asText());
    assertThat(admin.get(stream).get("metadata")).hasToString("{\"tariff\":\"Night\"}");

    first.close();
    ControllerDaemon.start(parts.open(Daemon::new), settings);
    browser.open(url);
    browser.click("Change Watts");
    browser.click("Group totals");
    browser.click("Save");
    browser.sees("#choices", "Only in hourly totals of at least 10 people");
    assertThat(admin.get(stream + "/policy").at("/choices/0/option").asText()).isEqualTo("totals");

    browser.click("Erase");
    browser.type("dialog input", "erase");
    browser.click("Erase for good");
    browser.sees("main", "Your data is erased");
    browser.open(url);
    browser.sees("main", "Your session has ended");
  }

  @Test
  void console_admitsByTheRolesClaim_andSaysWhyNot() throws IOException {
    int port = MockProvider.freePort();
    Map<String, String> kafka = Map.of("bootstrap.servers", bootstrapServers());
    Settings settings = settings(SignInSettings.keysAnd(List.of()), client("console", port));
    HttpSettings http =
        HttpSettings.loopback(port, demo.console().tokens())
            .with(SignInSettings.of(settings, folder, SignInSettings.passingKey(), false));
    String url =
        ServerCommand.serve(
                parts,
                http,
                KafkaProbe.watch(parts, kafka),
                deployment.transformer(),
                deployment.analyst(),
                kafka,
                deployment.topics())
            .url();
    provider.user("a-1", Map.of("name", MARKUP, "roles", List.of("zeph:read")));

    browser.open(url + "/?code=planted&state=planted");
    browser.sees("main", "did not begin in this browser");
    browser.click("Sign in with your account");
    browser.click("Deny");
    browser.sees("main", "cancelled or refused");
    browser.click("Sign in with your account");
    authorizeAs("no-role");
    browser.sees("main", "needs an account with the role read");
    browser.open(url + "/#/schemas");
    browser.click("Sign in with your account");
    browser.eventually(() -> assertThat(browser.driver().getCurrentUrl()).contains("prompt=login"));
    authorizeAs("a-1");

    browser.sees("#account", MARKUP);
    browser.sees("h1", "Schemas");
    browser.click("Sign out");
    browser.sees("main", "You have signed out");
  }

  private static void authorizeAs(String subject) {
    browser.type("input[name=sub]", subject);
    browser.click("Authorize");
  }

  private static void upload(Path file) {
    browser.find("dialog input[type=file]").sendKeys(file.toString());
    browser.click("Add");
  }

  /** Starts the issuer service that the settings name. */
  private static Settings controllerSettings(Path home, Issuer maker) throws IOException {
    Path files = deployment.folder().path();
    Files.copy(files.resolve("issuer.key"), home.resolve("issuer/issuer.key"));
    Path tokens = home.resolve("issuer/tokens.json");
    String token =
        new TokenFile(tokens).create(new Caller("controller", Set.of(ApiRole.ENROL), null), RANDOM);
    Map<String, Object> issuer =
        Map.of(
            "DATA_DIR",
            home.resolve("issuer"),
            "HTTP_PORT",
            0,
            "HTTP_TOKENS",
            tokens,
            "OIDC_ISSUER",
            provider.issuer(),
            "OIDC_AUDIENCES",
            "privacy");
    int port = MockProvider.freePort();
    Map<String, Object> own = new HashMap<>(client("privacy", port));
    own.put(
        "ISSUER_URL",
        IssuerDaemon.start(parts, settings(IssuerDaemon.KEYS, issuer), Clock.systemUTC()).url());
    own.put("ISSUER_TOKEN_FILE", Files.writeString(home.resolve("issuer.token"), token));
    own.put("ISSUER_CERTIFICATE", files.resolve("issuer.crt"));
    own.put("SERVICE_CERTIFICATE", files.resolve("service.crt"));
    own.put(
        "ENROLMENT_MAKERS",
        Files.writeString(home.resolve("maker.crt"), Pem.encodeCertificate(maker.certificate())));
    own.put("DEPLOYMENT", deployment.topics().deployment());
    own.put("KAFKA_BOOTSTRAP_SERVERS", bootstrapServers());
    own.put("DATA_DIR", home.resolve("ledger"));
    own.put("KEY_STORE_FILE", home.resolve("ledger.key"));
    own.put("HTTP_PORT", port);
    own.put("HTTP_TOKENS", home.resolve("tokens.json"));
    return settings(ControllerSettings.KEYS, own);
  }

  private static Map<String, Object> client(String id, int port) throws IOException {
    return Map.of(
        "OIDC_ISSUER",
        provider.issuer(),
        "OIDC_CLIENT_ID",
        id,
        "OIDC_CLIENT_SECRET_FILE",
        Files.writeString(folder.resolve(id + ".secret"), "any\n"),
        "OIDC_REDIRECT_URL",
        "http://127.0.0.1:" + port + "/");
  }

  private static Settings settings(List<Setting<?>> keys, Map<String, Object> values) {
    Map<String, String> environment = new HashMap<>();
    values.forEach((key, value) -> environment.put("T_" + key, value.toString()));
    return Settings.load(null, "T", environment, keys);
  }

  private static String bootstrapServers() {
    return deployment.kafka().get("bootstrap.servers").toString();
  }

  private static String certify(Issuer maker, DeviceIdentity device) {
    return Pem.encodeCertificate(
        maker.issue(device.certificateRequest("kettle-1"), Role.DEVICE, days(-1), days(1)));
  }

  private static Instant days(int count) {
    return Instant.now().plus(Duration.ofDays(count));
  }
}
