package io.zeph.tests.browser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpServer;
import io.zeph.cli.internal.broker.EmbeddedBroker;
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
import io.zeph.controller.PolicyText;
import io.zeph.controller.PrivacyController;
import io.zeph.controller.internal.audit.AuditChain;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.producer.ZephProducer;
import io.zeph.reader.HistoryReader;
import io.zeph.reader.HistoryTransport;
import io.zeph.reader.StreamHistory;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.text.RecipientText;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WindowType;

/** The privacy page, and what both pages share. {@link PagesTest} runs these. */
class PrivacyCases extends OnDemo {
  @Test
  void record_isDownloadedAsTheControllerSignedIt() throws IOException {
    openAsOwner("home-49");

    browser.click("Download");

    List<String> lines = browser.downloaded(".jsonl").lines().toList();
    assertThat(lines.get(0)).contains("\"enrolled\"", "monitor-49");
    assertThat(lines.get(lines.size() - 1)).startsWith("{\"signature\":");
    assertThat(AuditChain.of(lines.subList(0, lines.size() - 1)).length()).isGreaterThan(1);
  }

  @Test
  void link_whileSignedIn_switchesOnlyAfterConsent_andClearsOtherTabs() {
    openAsOwner("home-45");
    browser.sees("#account", "home-45");
    String another = PageRoutes.signInLink(demo.privacy().visitor());

    browser.open(another);
    browser.sees("dialog", "You are signed in as home-45");
    browser.click("Cancel");
    browser.sees("#choices", "monitor-45");
    browser.click("Erase");
    browser.driver().executeScript("sessionStorage.draft = 'mine'");

    String first = browser.driver().getWindowHandle();
    browser.driver().switchTo().newWindow(WindowType.TAB);
    browser.open(another);
    browser.click("Use the link");
    browser.sees("#account", LiveDemo.OWNER);
    browser.driver().close();

    browser.driver().switchTo().window(first);
    browser.sees("main", "Another tab has signed in");
    assertThat(browser.find("body").getText()).doesNotContain("-45", "Erase");
    browser.click("Go on with that account");
    browser.sees("#account", LiveDemo.OWNER);
    assertThat(browser.driver().executeScript("return sessionStorage.draft")).isNull();
  }

  @Test
  void expiredSession_clearsThePage_andSaysThatTheChangeWasNotMade() {
    openAsOwner("home-48");
    browser.click("Withdraw");
    // A hidden tab does not poll, so it is the change that finds the session gone.
    browser.driver().executeScript("Object.defineProperty(document, 'hidden', {value: true})");
    browser.sees("#budget", "% left");
    browser.sees("#grants", "Nobody else");
    browser.sees("#choices", "Power");
    // Once the page has forgotten its list of streams, the change begins with a read.
    browser.driver().executeAsyncScript("setTimeout(arguments[0], 2000)");
    demo.privacy().tokens().revoke(caller -> caller.name().equals("home-48"));

    browser.click("Withdraw now");

    browser.sees("main", "Your session has ended, so your last step was not carried out");
    assertThat(browser.find("body").getText()).doesNotContain("-48", "Withdraw");
    assertThat(deployment.controller().policy("monitor-48").choices()).isNotEmpty();
  }

  @Test
  void keyboardAlone_changesAChoiceAndKeepsItsPlace() {
    openAsOwner("home-42");
    browser.sees("#choices", "Not used in any result");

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
  void withdrawAndShareAgain_keepsTheParties_andOffersTheEarlierTermsInSight() {
    deployment.registerSchema(
        "schema",
        """
        name: Band
        maxEventsPerTick: 1
        tick: 1h
        streamAttributes: [{name: temperature, type: integer, min: 0, max: 50}]
        streamPolicyOptions:
          - {name: noisy, option: dp-aggregate, clients: [10], window: [1h], budget: {epsilon: 1}}
          - {name: held, option: aggregate, clients: [10, 100], window: [1h, 1d], protocol: trustees}
          - {name: open, option: public}
        """);
    String recipient =
        RecipientText.format(ReaderText.parseKey(HistoryReader.publicKey(HistoryReader.newKey())));
    String policy =
        "{serviceID: clinic, validTo: 2100-01-01, trustees: [notary], recipient: '%s',"
            + " privacyPolicy: {temperature: {option: held, clients: 10, window: 1h}}}";
    deployment.enrol(
        deployment.controller(),
        List.of(
            Enrolment.of("pat", "wrist", "Band")
                .withPolicy(PolicyText.of("p", policy.formatted(recipient)))));
    PolicyInfo before = deployment.controller().policy("wrist");
    openAsOwner("pat");
    browser.sees(
        "#choices",
        "trust notary",
        "Only clinic",
        "go to your recipient",
        recipient.substring(recipient.length() - 12));
    browser.click("Withdraw");
    browser.click("Withdraw now");
    browser.sees("#choices", "Not used in any result");

    browser.onAPhone(
        () -> {
          browser.click("Change Temperature");
          browser.click("Group totals");
          assertThat(browser.driver().findElements(By.cssSelector("dialog select")))
              .hasSize(2)
              .allMatch(browser::isInSight);
        });
    browser.sees("dialog", "the settings that you had before");
    browser.type("dialog input[type=text]", " ");
    browser.click("Save");
    browser.sees("dialog .mistake", "Name at least one");
    browser.type("dialog input[type=text]", "notary");
    browser.click("Save");

    browser.sees("#choices", "Only in hourly totals of at least 10 people");
    assertThat(deployment.controller().policy("wrist"))
        .usingRecursiveComparison()
        .ignoringFields("yaml", "since", "earlierChoices")
        .isEqualTo(before);
  }

  @Test
  void ownTotalsBesideBlurredOnes_areAddedChangedAndDropped() {
    deployment.registerSchema(
        "schema",
        """
        name: Stove
        tick: 1h
        maxEventsPerTick: 1
        streamAttributes: [{name: gas, type: integer, min: 0, max: 50}, {name: lit, type: boolean}]
        streamPolicyOptions:
          - {name: noisy, option: dp-aggregate, clients: [20], window: [1h], budget: {epsilon: 1}}
          - {name: exact, option: aggregate, clients: [20], window: [1h]}
          - {name: billing, option: stream-aggregate, window: [1d, 1mo]}
        """);
    deployment.enrol(
        deployment.controller(),
        List.of(
            Enrolment.of("cook", "cellar", "Stove")
                .withPolicy(PolicyText.of("p", "privacyPolicy: {gas: noisy}"))));
    Supplier<List<String>> chosen =
        () ->
            deployment.controller().policy("cellar").choices().stream()
                .map(each -> each.option() + " " + each.windowText())
                .toList();
    openAsOwner("cook");

    browser.click("Change Gas");
    browser.click("Also my own totals");
    browser.sees("dialog", "and as your own monthly totals", "from the next period");
    browser.assertFitsAPhone();

    browser.click("Group totals");
    assertThat(browser.find("dialog").getText()).doesNotContain("Also my own", "and as your own");
    browser.click("Blurred totals");
    browser.click("Save");
    browser.sees(
        "#choices",
        "In blurred hourly totals of at least 20 people, and as your own monthly totals",
        "The blurring does not hide them");
    browser.assertReadsWellOnAPhone();

    assertThat(chosen.get()).containsExactly("noisy 1h", "billing 1mo");

    browser.click("Change Gas");
    browser.sees("dialog", "This is your present choice");
    browser.find("dialog .panel > .stack select").sendKeys("1 day");
    browser.click("Save");
    browser.sees("#choices", "and as your own daily totals");
    browser.click("Change Lit");
    browser.click("Group totals");
    browser.click("Save");
    browser.sees("#choices", "Only in hourly totals");
    assertThat(chosen.get()).containsExactly("noisy 1h", "billing 1d", "exact 1h");

    browser.click("Change Gas");
    browser.click("Also my own totals");
    browser.sees("dialog", "This takes effect at once");
    browser.click("Save");
    browser.sees("#choices", "Only in blurred hourly totals");
    assertThat(chosen.get()).containsExactly("noisy 1h", "exact 1h");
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
        "fixed when your device is set up");
    browser.click("Save");
    browser.sees("#choices", "Set this device up again", "trust notary");

    deployment.controller().replaceDevice("bathroom", null, null);
    browser.driver().navigate().refresh();
    browser.sees("#releases", "bathroom reports weight straight to the service");
    browser.sees("#queries", "Not listed here");
    browser.sees("#choices", "trust notary");
    browser.eventually(
        () ->
            assertThat(browser.find("#choices").getText())
                .doesNotContain("Set this device up again"));
    browser.click("Withdraw");
    browser.sees("dialog", "can still be opened by them");
    browser.click("Withdraw now");
    browser.sees("#choices", "keeps reporting weight on its old terms");
    browser.assertReadsWellOnAPhone();
  }

  @Test
  void pickedDays_areListedAsPicked_andAreWhatTheGranteeReads_thoughAReplyIsLost() {
    deployment.registerSchema(
        "schema",
        """
        name: Room
        tick: 1h
        streamAttributes:
          - {name: temperature, type: integer, min: 0, max: 50}
          - {name: humidity, type: integer, min: 0, max: 100}
        """);
    Instant start = Instant.parse("2024-12-19T00:00:00Z");
    try (ZephProducer producer =
        ZephProducer.builder(folder.resolve("room"))
            .kafkaProperties(deployment.kafka())
            .eventTime()
            .open(
                deployment
                    .enrol(deployment.controller(), List.of(Enrolment.of("kim", "room", "Room")))
                    .get("room"))) {
      for (int hour = 0; hour < 5 * 24; hour++) {
        producer.send(start.plusSeconds(3600L * hour), Map.of("temperature", 1, "humidity", 1));
      }
      producer.advanceTo(start.plus(Duration.ofDays(5)));
    }
    deployment.controller().enrol(Enrolment.of("kim", "hall", "Room"));
    String key = HistoryReader.newKey();
    String publicKey = HistoryReader.publicKey(key);
    browser.setTimeZone("America/Los_Angeles");
    try {
      openAsOwner("kim");
      browser.click("Share history");
      browser.sees("dialog", "Their public key");
      browser.click("Continue");
      browser.sees(
          "dialog", "Give this a name", "Tick at least one device", "Choose the first day");
      assertThat(browser.focused()).isEqualTo("Who or what is it for?");
      browser.assertReadsWellOnAPhone();
      fillShareForm(
          "Dr Lee", publicKey.substring(0, 60), "Temperature", "2024-12-20", "2024-12-22");
      browser.click("room");
      browser.find("dialog select").sendKeys("Hourly");
      browser.click("Continue");
      browser.sees("dialog", "This key is incomplete");
      browser.press(Keys.END, publicKey.substring(60));
      browser.click("Continue");
      browser.sees("dialog", "Hourly totals of temperature, for 20 Dec 2024 to 22 Dec 2024");
      browser.loseNextReply();
      browser.click("Share");
      browser.sees("dialog", "may or may not have worked");
      browser.click("Share");
      browser.sees("#toast", "Shared. They can read all of it now");
      browser.sees("#grants", "for 20 Dec 2024 to 22 Dec 2024", "Can read");
    } finally {
      browser.setTimeZone("");
    }

    try (HistoryReader reader =
        HistoryReader.builder()
            .transport(HistoryTransport.kafka(deployment.folder().name(), deployment.kafka()))
            .deployment(deployment.folder().name())
            .key(key)
            .issuerCertificate(deployment.folder().issuerCertificate())
            .serviceCertificate(deployment.folder().serviceCertificate())
            .build()) {
      assertThat(reader.grants()).hasSize(1);
      StreamHistory room = reader.open("room");
      List<String> shared = List.of("temperature");
      Instant from = Instant.parse("2024-12-20T00:00:00-08:00");
      Instant until = Instant.parse("2024-12-23T00:00:00-08:00");
      assertThat(room.totals(shared, from, until).sum("temperature")).isEqualByComparingTo("72");
      assertThatThrownBy(() -> room.totals(shared, from.minusSeconds(3600), from))
          .isInstanceOf(PolicyRefusedException.class);
      assertThatThrownBy(() -> room.totals(shared, until, until.plusSeconds(3600)))
          .isInstanceOf(PolicyRefusedException.class);
    }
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
    browser.driver().navigate().refresh();
    browser.sees(
        "#passes", "monitor-44", "All readings before", program.substring(program.length() - 8));

    browser.click("Share history");
    fillShareForm(MARKUP, key, "Power", today.minusSeconds(1).toString().substring(0, 10), "");
    browser.assertReadsWellOnAPhone();
    browser.click("Continue");
    browser.sees("dialog", "This person also got “Morning”");
    browser.click("Share");
    browser.sees("dialog .mistake", "Tick this box");
    assertThat(history.grants("home-44")).hasSize(1);
    browser.click("Back");
    browser.click("Continue");
    browser.click("Share it anyway");
    browser.click("Share");
    browser.sees("#grants", MARKUP, "Daily totals of power", "onwards", "The next part opens");
    browser.assertFitsAPhone();

    browser.click("Stop " + MARKUP);
    browser.sees("dialog", "can still read what you shared up to");
    browser.click("Stop now");
    browser.sees("#toast", "Stopped");
    browser.sees("#grants", "Stopped", "and nothing later");
    browser.click("End Morning");
    browser.sees("dialog", "could already read");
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
  void kafkaDown_changesStand_andThePageSaysThatTheServiceLacksThem() throws Exception {
    try (Daemon own = new Daemon()) {
      PrivacyController controller;
      try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("doomed"))) {
        Map<String, Object> kafka = Map.of("bootstrap.servers", broker.bootstrapServers());
        Topics topics = deployment.topics();
        try (Admin admin = Admin.create(kafka)) {
          Stream<String> names =
              Stream.of(topics.records(), topics.requests(), topics.replies(), topics.journal());
          admin
              .createTopics(names.map(name -> new NewTopic(name, 1, (short) 1)).toList())
              .all()
              .get();
        }
        ControllerConfig config =
            deployment
                .controllerConfig("cut-off")
                .kafkaProperties(kafka)
                .brokerTimeout(Duration.ofSeconds(4))
                .build();
        controller = own.open(() -> PrivacyController.open(config));
        enrolSam(controller);
        String key = HistoryReader.publicKey(HistoryReader.newKey());
        controller
            .history()
            .grant(
                GrantRequest.of(
                    "sam",
                    "Dr Lee",
                    key,
                    List.of("shed"),
                    List.of("light"),
                    Instant.parse("2024-01-01T00:00:00Z")),
                false);
        openAsSam(own, controller);
        browser.click("Withdraw");
      }
      browser.click("Withdraw now");

      browser.sees("#toast", "Saved. The service cannot be reached");
      browser.sees("#alerts", "The service cannot be reached");
      browser.sees("#grants", "Ended", "still able to read what you ended");
      assertThat(controller.policy("shed").choices()).isEmpty();
      browser.driver().get("about:blank");
    }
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
      enrolSam(lost);
      lost.backUp(backup);
    }
    PrivacyController.restore(backup, folder.resolve("restored"));

    try (Daemon own = new Daemon()) {
      PrivacyController restored =
          own.open(
              () ->
                  PrivacyController.open(config.dataDirectory(folder.resolve("restored")).build()));
      openAsSam(own, restored);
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
    browser.assertReadsWellOnAPhone();
    browser.click("Change `" + MARKUP);
    browser.click("Group totals");
    browser.click("Save");
    browser.sees("#choices", "at least 10 people");
  }

  private static void fillShareForm(
      String name, String key, String attribute, String first, String last) {
    browser.type("dialog input", name, Keys.TAB, key);
    browser.click(attribute);
    browser
        .driver()
        .executeScript(
            "document.querySelectorAll('input[type=date]').forEach((e, i) => e.value ="
                + " arguments[i])",
            first,
            last);
  }

  private static void enrolSam(PrivacyController controller) {
    controller.registerSchema(
        "shed",
        "{name: Shed, tick: 1h, streamAttributes: [{name: light, type: integer, min: 0, max: 9}],"
            + " streamPolicyOptions: [{name: open, option: public}]}");
    controller.installCertificates(
        deployment.folder().certify(controller.createOwners(List.of("sam"))));
    controller.enrol(
        Enrolment.of("sam", "shed", "Shed")
            .withPolicy(PolicyText.of("policy", "privacyPolicy: {light: open}")));
  }

  /** Serves a controller other than the demo's. */
  private static void openAsSam(Daemon own, PrivacyController controller) {
    String url =
        ControllerDaemon.serve(
                own, HttpSettings.loopback(0, demo.privacy().tokens()), controller, folder)
            .url();
    String token = token(demo.privacy(), new Caller(url, Set.of(), "sam"));
    browser.open(PageRoutes.signInLink(new ApiClient(url, token, null)));
  }
}
