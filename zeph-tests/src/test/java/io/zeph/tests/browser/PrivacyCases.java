package io.zeph.tests.browser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpServer;
import io.zeph.cli.internal.controller.ControllerDaemon;
import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.cli.internal.demo.LiveDemo;
import io.zeph.cli.internal.http.ApiClient;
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
import io.zeph.controller.PrivacyController;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.reader.HistoryReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

/** The privacy page, and what both pages share. {@link PagesTest} runs these. */
class PrivacyCases extends OnDemo {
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

  @Test
  void exactTotals_sayWhomTheyTrust() {
    openAsOwner("home-47");
    browser.sees("#choices", "You need to trust the service", "work out your average");
  }

  @Test
  void hostileNames_stayText() {
    String schema = enrolWithHostileNames("Strange", null);
    openAsOwner(schema + "/?#");
    browser.sees("#choices", schema, "../" + schema, "=" + MARKUP, "<b>bold</b>");
    browser.sees("#releases", "Nothing yet");
    browser.assertFitsAPhone();
    browser.click("Change `" + MARKUP);
    browser.click("Group totals");
    browser.click("Save");
    browser.sees("#choices", "at least 10 people");
  }
}
