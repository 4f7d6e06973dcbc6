package io.zeph.tests.browser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpServer;
import io.zeph.cli.internal.controller.ControllerDaemon;
import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.cli.internal.demo.LiveDemo;
import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.ApiRole;
import io.zeph.cli.internal.http.Caller;
import io.zeph.cli.internal.http.HttpSettings;
import io.zeph.cli.internal.http.PageRoutes;
import io.zeph.controller.ControllerConfig;
import io.zeph.controller.ControllerKeyStore;
import io.zeph.controller.Enrolment;
import io.zeph.controller.GrantInfo;
import io.zeph.controller.GrantRequest;
import io.zeph.controller.HistoryControl;
import io.zeph.controller.PolicyInfo;
import io.zeph.controller.PolicyText;
import io.zeph.controller.PrivacyController;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.producer.ZephProducer;
import io.zeph.reader.HistoryReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WindowType;

/** Both pages in a real browser, on the fleet of {@code zeph demo --serve}. */
@Timeout(240)
class PagesTest {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";

  @TempDir static Path folder;
  private static Daemon daemon;
  private static LocalDeployment deployment;
  private static LiveDemo demo;
  private static Browser browser;

  @BeforeAll
  static void start() throws IOException {
    Browser.assumeAvailable();
    daemon = new Daemon();
    DeploymentFolder files =
        DeploymentFolder.create(folder.resolve("demo"), "demo", null)
            .addTrustees(List.of("notary"));
    deployment = daemon.open(() -> LocalDeployment.start(files, UnaryOperator.identity()));
    demo = LiveDemo.start(daemon, deployment, 0, 0);
    browser = daemon.parts().add(new Browser(Files.createDirectory(folder.resolve("downloads"))));
  }

  @BeforeEach
  void forgetSessions() {
    browser.driver().get("about:blank");
    browser.driver().executeCdpCommand("Network.clearBrowserCookies", Map.of());
  }

  @AfterEach
  void pagesRaisedNoError() {
    assertThat(browser.errors()).isEmpty();
  }

  @AfterAll
  static void stop() {
    if (daemon != null) {
      daemon.close();
    }
  }

  @Test
  void launchThenWithdraw_contributorsFallByOne() {
    List<String> links =
        Pattern.compile("http\\S+#code=\\S+")
            .matcher(demo.welcome())
            .results()
            .map(found -> found.group())
            .toList();
    browser.open(links.get(0));
    browser.click("Schemas");
    int homes = deployment.controller().stream("monitor-50").isPresent() ? 50 : 49;
    browser.sees("main", "Home", homes + " streams");
    browser.click("New query");
    browser.sees("#plan", "can take part");
    browser.type(
        "#sql",
        "CREATE STREAM TownSolar AS SELECT SUM(sola) FROM Home WINDOW TUMBLING (SIZE 5 SECONDS)");
    browser.sees("#plan", "Did you mean solar?");
    assertThat(browser.find("button.primary").isEnabled()).isFalse();
    browser.type(
        "#sql",
        "CREATE STREAM TownSolar AS SELECT SUM(solar), HISTOGRAM(solar) FROM Home"
            + " WINDOW TUMBLING (SIZE 5 SECONDS, GRACE PERIOD 4 SECONDS) WHERE district = 'Town'");
    browser.sees("#plan", "36 of 36 matching streams can take part");
    browser.click("Launch");
    seesContributors("36");
    browser.sees(".tiles", "floor 10", "Lag", "Missing controllers");
    assertThat(browser.driver().findElements(By.cssSelector(".chart canvas"))).hasSize(3);
    browser.assertFitsAPhone();

    String console = browser.driver().getWindowHandle();
    browser.driver().switchTo().newWindow(WindowType.TAB);
    browser.open(links.get(1));
    browser.sees("#choices", "Only in 5-second totals of at least 10 people");
    browser.sees("#queries", "TownSolar", "Uses your data");
    browser.sees("#releases", "TownSolar");
    browser.sees("#budget", "% left");
    browser.assertFitsAPhone();
    browser.click("Withdraw");
    browser.click("Cancel");
    assertThat(deployment.controller().policy("monitor-1").choices()).isNotEmpty();
    browser.click("Withdraw");
    browser.click("Withdraw now");
    browser.sees("#toast", "You have withdrawn");
    browser.driver().close();

    browser.driver().switchTo().window(console);
    seesContributors("35");
    browser.click("End query");
    browser.click("End query");
    browser.sees("main header", "Terminated");
    assertThat(deployment.analyst().isRunning("TownSolar")).isFalse();
  }

  @Test
  void signIn_leavesNoSecretBehindAndEndsWithItsToken() {
    String token = token(demo.console(), new Caller("reader", Set.of(ApiRole.READ), null));
    String link = PageRoutes.signInLink(new ApiClient(demo.console().url(), token, null));
    browser.open(link);
    browser.sees("main", "PowerByDistrict");
    // Chromium still remembers what was typed, which is why the code must work only once.
    assertThat(
            browser
                .driver()
                .executeCdpCommand("Page.getNavigationHistory", Map.of())
                .get("entries")
                .toString()
                .replaceAll("userTypedURL=\\S*", ""))
        .doesNotContain("code=");
    browser.click("New query");
    browser.sees("#plan", "can take part");
    assertThat(browser.find("button.primary").isEnabled()).isFalse();
    browser.click("Sign out");
    browser.sees("main", "You have signed out");

    browser.open(link);
    browser.sees("main", "This link has been used already");
    browser.type("input", "zeph_wrong", Keys.ENTER);
    browser.sees("main", "That token is not valid here");
    browser.type("input", token, Keys.ENTER);
    browser.sees("main", "PowerByDistrict");
    assertThat(
            browser
                .driver()
                .executeScript(
                    "return JSON.stringify([location, localStorage, sessionStorage,"
                        + " document.cookie])")
                .toString())
        .doesNotContain(token, "zeph-session");

    demo.console().tokens().revoke(caller -> caller.name().equals("reader"));
    browser.sees("main", "Your session has ended");
  }

  @Test
  void link_whileSignedIn_switchesOnlyAfterConsent() {
    openAsOwner("home-45");
    browser.sees("#account", "home-45");
    String another = PageRoutes.signInLink(demo.privacy().visitor());

    browser.open(another);
    browser.sees("dialog", "You are signed in as home-45");
    browser.click("Cancel");
    browser.sees("#account", "home-45");

    browser.open(another);
    browser.click("Use the link");
    browser.sees("#account", LiveDemo.OWNER);
  }

  @Test
  void keyboardAlone_changesAChoiceAndKeepsItsPlace() {
    openAsOwner("home-42");
    browser.sees("#choices", "Not used for anything");

    browser.tabTo("Change Occupied");
    browser.press(Keys.ENTER);
    browser.sees("dialog", "This is your present choice");
    browser.press(Keys.ARROW_DOWN, Keys.ARROW_DOWN);
    browser.sees("dialog", "Only in hourly totals of at least 100 people", "from the next period");
    browser.tabTo("Save");
    browser.press(Keys.ENTER);

    browser.sees("#choices", "Only in hourly totals of at least 100 people");
    assertThat(browser.focused()).isEqualTo("Change Occupied");
    assertThat(deployment.controller().policy("monitor-42").choices())
        .hasSize(4)
        .contains(
            new PolicyInfo.AttributeChoice(
                "occupied", "totals", "aggregate", "pairwise", 100, Duration.ofHours(1)));
  }

  @Test
  void hostileNames_stayTextOnBothPagesAndInCsv() throws IOException {
    String schema = "Odd" + MARKUP;
    deployment.registerSchema(
        "schema",
        """
        name: "%1$s"
        tick: 1s
        metadataAttributes: [{name: site, type: string}]
        streamAttributes: [{name: "`%2$s", type: boolean, description: "<b>bold</b>"}]
        streamPolicyOptions: [{name: all, option: aggregate, clients: [10], window: [1s]}]
        """
            .formatted(schema, MARKUP));
    deployment.enrol(
        deployment.controller(),
        List.of(
            Enrolment.of(MARKUP + "/?#", "../" + MARKUP, schema)
                .withMetadata(Map.of("site", "=" + MARKUP))));
    openAsOwner(MARKUP + "/?#");
    browser.sees("#choices", schema, "../" + MARKUP, "=" + MARKUP, "<b>bold</b>");
    browser.sees("#releases", "Nothing yet");
    browser.assertFitsAPhone();
    browser.click("Change `" + MARKUP);
    browser.click("Group totals");
    browser.click("Save");
    browser.sees("#choices", "at least 10 people");

    browser.open(PageRoutes.signInLink(demo.console().visitor()));
    browser.click("Schemas");
    browser.sees("main", schema, "<b>bold</b>");
    browser.click("`" + MARKUP);
    browser.sees("#plan", "0 of 1 matching stream", "floor_too_low");
    browser.type(
        "#sql",
        "CREATE STREAM `/``%2$s` AS SELECT SUM(```%2$s`) AS `@%2$s` FROM `%1$s` WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY site"
            .formatted(schema, MARKUP));
    browser.click("Launch");
    browser.sees("#results", "Too few owners took part", "@" + MARKUP);
    browser.sees("main header", "/`" + MARKUP, "=" + MARKUP);
    assertThat(browser.driver().findElements(By.cssSelector("main img, main b"))).isEmpty();
    browser.click("Download CSV");
    assertThat(browser.downloaded(".csv")).contains(",'@" + MARKUP, ",'=" + MARKUP);
    browser.click("End query");
    browser.click("End query");
    browser.sees("main header", "Terminated");
  }

  @Test
  void queriesOfOneStream_showItsRowsAndReadings() {
    deployment.registerSchema(
        "schema",
        """
        name: Weather
        tick: 1h
        streamAttributes:
          - {name: rain, type: decimal, scale: 1, min: 0, max: 100}
          - {name: sky, type: enum, symbols: [clear, overcast], aggregations: [hist]}
        streamPolicyOptions: [{name: open, option: public}]
        """);
    PolicyText open =
        PolicyText.of("policy", "privacyPolicy: {rain: open, sky: open}").withBackfill();
    Enrolment station = Enrolment.of("station", "roof", "Weather").withPolicy(open);
    Instant from = Instant.parse("2024-01-01T00:00:00Z");
    Instant until = from.plus(Duration.ofHours(1));
    try (ZephProducer producer =
        ZephProducer.builder(folder.resolve("station"))
            .kafkaProperties(deployment.kafka())
            .eventTime()
            .open(deployment.enrol(deployment.controller(), List.of(station)).get("roof"))) {
      producer.send(from, Map.of("rain", "12.5", "sky", "overcast"));
      producer.send(from.plusSeconds(60), Map.of("rain", "30.2", "sky", "overcast"));
      producer.advanceTo(until);
    }
    String hourly =
        "SELECT SUM(rain), MODE(sky), HISTOGRAM(sky) FROM Weather WINDOW TUMBLING (SIZE 1 HOUR)"
            + " GROUP BY STREAM_ID";
    deployment.analyst().backfill("Hourly", "query", hourly, from, until);
    deployment.analyst().backfill("Raw", "query", "SELECT * FROM Weather", from, until);

    browser.open(PageRoutes.signInLink(demo.console().visitor()));
    browser.click("Hourly");
    browser.sees("#results", "42.7", "overcast");
    assertThat(browser.find("#results [role=img]").getDomAttribute("aria-label"))
        .isEqualTo("clear: 0\novercast: 2");
    browser.click("Queries");
    browser.click("Raw");
    browser.sees("#results", "12.5", "30.2", "overcast");
    browser.sees("main header", "roof");
  }

  @Test
  void twoServer_pageSaysWhoCouldReadAndWhenTheDeviceMustBeSetUpAgain() {
    assumeTrue(Reports.isAvailable());
    deployment.registerSchema(
        "schema",
        """
        name: Scale
        tick: 1h
        streamAttributes: [{name: weight, type: integer, min: 0, max: 300}]
        streamPolicyOptions:
          - {name: proved, option: aggregate, clients: [10], window: [1h], protocol: two-server}
        """);
    deployment.enrol(deployment.controller(), List.of(Enrolment.of("flat", "bathroom", "Scale")));
    openAsOwner("flat");
    browser.sees("#releases", "Nothing yet");

    browser.click("Change Weight");
    browser.click("Group totals");
    browser.type("dialog input[type=text]", "notary");
    browser.sees(
        "dialog",
        "it and the service together could read everything",
        "fixed when your device encrypts");
    browser.click("Save");
    browser.sees("#choices", "Set this device up again", "trust notary");

    deployment.controller().replaceDevice("bathroom", null, null);
    browser.sees("#releases", "bathroom reports weight straight to the service");
    browser.sees("#queries", "Not listed here");
    browser.eventually(
        () ->
            assertThat(browser.find("#choices").getText())
                .doesNotContain("Set this device up again"));
    browser.driver().navigate().refresh();
    browser.click("Withdraw");
    browser.sees("dialog", "can still be opened by them");
    browser.click("Withdraw now");
    browser.sees("#choices", "keeps reporting weight on its old terms");
    browser.assertFitsAPhone();
  }

  @Test
  void grant_isMadeWarnedOfStoppedAndEnded() {
    String key = HistoryReader.publicKey(HistoryReader.newKey());
    Instant today = Instant.now().truncatedTo(ChronoUnit.DAYS);
    HistoryControl history = deployment.controller().history();
    history.grant(
        new GrantRequest(
            "home-44",
            "Morning",
            key,
            List.of("monitor-44"),
            List.of("power"),
            today.minusSeconds(7200),
            today.minusSeconds(3600),
            null,
            false),
        false);
    openAsOwner("home-44");
    browser.sees("#grants", "Morning", "Can read");
    String program = HistoryReader.publicKey(HistoryReader.newKey());
    history.pass("monitor-44", program);
    browser.sees(
        "#passes", "monitor-44", "All readings before", program.substring(program.length() - 8));

    browser.click("Share history");
    browser.type("dialog input", MARKUP, Keys.TAB, key);
    browser.click("Power");
    browser
        .driver()
        .executeScript(
            "arguments[0].value = arguments[1]",
            browser.find("input[type=date]"),
            today.minusSeconds(1).toString().substring(0, 10));
    browser.click("Share");
    browser.sees("dialog", "With the view 'Morning', this grantee could work out");
    assertThat(history.grants("home-44")).hasSize(1);
    browser.click("Accept the warnings");
    browser.click("Share");
    browser.sees("#grants", MARKUP, "in daily totals", "until you stop it");
    browser.assertFitsAPhone();

    browser.click("Stop " + MARKUP);
    browser.click("Stop now");
    browser.sees("#toast", "Stopped");
    browser.click("End Morning");
    browser.click("End now");
    browser.sees("#grants", "Ended");
    assertThat(history.grants("home-44"))
        .map(GrantInfo::state)
        .containsExactly(GrantInfo.State.STOPPED, GrantInfo.State.ENDED);

    browser.click("Withdraw");
    browser.click("Withdraw now");
    browser.sees("#toast", "You have withdrawn");
    assertThat(history.grants("home-44")).map(GrantInfo::state).containsOnly(GrantInfo.State.ENDED);
  }

  @Test
  void grantsNamedWithDots_areEndedAndTheOwnerStays() {
    HistoryControl history = deployment.controller().history();
    Instant today = Instant.now().truncatedTo(ChronoUnit.DAYS);
    for (String name : List.of(".", "..")) {
      history.grant(
          new GrantRequest(
              "home-46",
              name,
              HistoryReader.publicKey(HistoryReader.newKey()),
              List.of("monitor-46"),
              List.of("power"),
              today.minusSeconds(7200),
              today.minusSeconds(3600),
              null,
              false),
          true);
    }
    openAsOwner("home-46");

    for (String name : List.of(".", "..")) {
      browser.click("End " + name);
      browser.click("End now");
      browser.eventually(
          () -> assertThat(browser.driver().findElements(By.tagName("dialog"))).isEmpty());
    }

    assertThat(deployment.controller().owner("home-46")).isPresent();
    assertThat(history.grants("home-46"))
        .map(GrantInfo::state)
        .containsExactly(GrantInfo.State.ENDED, GrantInfo.State.ENDED);
  }

  @Test
  void queriesThatShareTheNameDots_eachOpenWithTheirOwnRows() {
    Instant from = Instant.parse("2024-01-01T00:00:00Z");
    String sql =
        "SELECT SUM(solar) AS %s FROM Home WHERE district IS NULL WINDOW TUMBLING (SIZE 1 HOUR)";
    for (int hours : List.of(2, 3)) {
      Instant until = from.plus(Duration.ofHours(hours));
      deployment.analyst().backfill("..", "query", sql.formatted("over" + hours), from, until);
      browser.eventually(() -> assertThat(deployment.analyst().isRunning("..")).isFalse());
    }
    browser.open(PageRoutes.signInLink(demo.console().visitor()));

    browser.click("..");
    browser.sees("#results", "over3");
    assertThat(browser.driver().findElements(By.cssSelector("#results tbody tr"))).hasSize(3);

    browser.click("Queries");
    browser.eventually(() -> browser.find("a[href*='/~../']").click());
    browser.sees("#results", "over2");
    assertThat(browser.driver().findElements(By.cssSelector("#results tbody tr"))).hasSize(2);
  }

  @Test
  void bothPages_leadWithNoiseAndSayWhomExactTotalsTrust() {
    browser.open(PageRoutes.signInLink(demo.console().visitor()));
    browser.sees("main tbody tr", "RoomTemperature", "Noisy");
    browser.click("PowerByDistrict");
    browser.sees("main", "Exact", "trust this server not to regroup them");
    browser.click("New query");
    browser.sees("#plan", "Epsilon per window");
    assertThat(browser.find("#plan").getText()).doesNotContain("regroup");
    browser.type(
        "#sql",
        "SELECT SUM(solar) FROM Home WHERE district = 'Island' WINDOW TUMBLING (SIZE 1 HOUR)");
    browser.sees("#plan", "this server, not to regroup them");

    openAsOwner("home-47");
    browser.sees("#choices", "You need to trust the service", "work out your average");
  }

  @Test
  void erase_needsTheWordAndEndsTheVisit() {
    openAsOwner("home-50");
    browser.click("Erase");
    browser.click("Erase for good");
    assertThat(browser.focused()).contains("to confirm");
    assertThat(deployment.controller().owner("home-50")).isPresent();

    browser.type("dialog input", "erase", Keys.ENTER);

    browser.sees("main", "Your data is erased");
    assertThat(deployment.controller().owner("home-50")).isEmpty();
  }

  @Test
  void outage_isShownAndPasses() {
    openAsOwner("home-43");
    browser.sees("#choices", "Power");

    browser.setOffline(true);
    browser.click("Withdraw");
    browser.click("Withdraw now");
    browser.sees("dialog", "cannot be reached");
    browser.press(Keys.ESCAPE);
    browser.sees("#choices", "This may be out of date", "Power");
    browser.setOffline(false);

    browser.eventually(
        () -> assertThat(browser.find("#choices").getText()).doesNotContain("out of date"));
  }

  @Test
  void contentSecurityPolicy_stopsMarkupAndInlineScripts() {
    browser.open(demo.privacy().url());

    for (String script :
        List.of("document.body.innerHTML = '<b>'", "document.createElement('script').text = '1'")) {
      assertThatThrownBy(() -> browser.driver().executeScript(script))
          .hasMessageContaining("Trusted");
    }
    assertThat(browser.errors()).isNotEmpty();
  }

  /** Another port of the same host is the same site, so the browser does send the cookie. */
  @Test
  void csrf_pageOnAnotherPort_cannotActForTheOwner() throws IOException {
    openAsOwner("home-41");
    browser.sees("#choices", "Power");
    HttpServer other =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    byte[] page =
        "<form method=post action='%s/v1/owners/home-41/streams/monitor-41/devices' enctype=text/plain><button>Go</button></form>"
            .formatted(demo.privacy().url())
            .getBytes(StandardCharsets.UTF_8);
    other.createContext(
        "/",
        exchange -> {
          exchange.getResponseHeaders().add("Content-Type", "text/html");
          exchange.sendResponseHeaders(200, page.length);
          exchange.getResponseBody().write(page);
          exchange.close();
        });
    other.start();
    try {
      browser.open("http://127.0.0.1:" + other.getAddress().getPort());
      browser.click("Go");
      browser.sees("body", "only the daemon's own page can use a session");
    } finally {
      other.stop(0);
    }
  }

  @Test
  void suspendedStream_isConfirmedByItsOwner() {
    Path backup = folder.resolve("suspended.backup");
    ControllerKeyStore file = ControllerKeyStore.keyFile(folder.resolve("suspended.key"));
    ControllerKeyStore withoutWitness =
        new ControllerKeyStore() {
          @Override
          public byte[] wrap(String keyId, byte[] key) {
            return file.wrap(keyId, key);
          }

          @Override
          public Optional<byte[]> unwrap(String keyId, byte[] wrapped) {
            return file.unwrap(keyId, wrapped);
          }
        };
    ControllerConfig.Builder config = deployment.controllerConfig("lost").keyStore(withoutWitness);
    try (PrivacyController lost = PrivacyController.open(config.build())) {
      lost.registerSchema(
          "shed",
          "{name: Shed, tick: 1h, streamAttributes: [{name: light, type: integer, min: 0, max: 9}],"
              + " streamPolicyOptions: [{name: open, option: public}]}");
      lost.installCertificates(deployment.folder().certify(lost.createOwners(List.of("sam"))));
      lost.enrol(Enrolment.of("sam", "shed", "Shed"));
      lost.backUp(backup);
    }
    PrivacyController.restore(backup, folder.resolve("restored"));

    try (Daemon own = new Daemon()) {
      PrivacyController restored =
          own.open(
              () ->
                  PrivacyController.open(config.dataDirectory(folder.resolve("restored")).build()));
      String url =
          ControllerDaemon.serve(
                  own, HttpSettings.loopback(0, demo.privacy().tokens()), restored, folder)
              .url();
      String token = token(demo.privacy(), new Caller("sam", Set.of(), "sam"));
      browser.open(PageRoutes.signInLink(new ApiClient(url, token, null)));
      browser.sees("#suspension", "shed", "the device that you first set up");

      browser.click("Confirm");
      browser.click("These are right");

      browser.eventually(
          () ->
              assertThat(browser.driver().findElement(By.id("suspension")).isDisplayed())
                  .isFalse());
      assertThat(restored.health().suspension()).isNull();
      browser.driver().get("about:blank");
    }
  }

  private static void seesContributors(String count) {
    browser.eventually(
        () ->
            assertThat(browser.find("#results tbody tr td:nth-child(3)").getText())
                .isEqualTo(count));
    browser.sees(".tiles .figure", count);
  }

  private static void openAsOwner(String owner) {
    String token = token(demo.privacy(), new Caller(owner, Set.of(), owner));
    browser.open(PageRoutes.signInLink(new ApiClient(demo.privacy().url(), token, null)));
  }

  private static String token(LiveDemo.Site site, Caller caller) {
    return site.tokens().create(caller, new SecureRandom());
  }
}
