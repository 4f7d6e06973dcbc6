package io.zeph.tests.browser;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.ApiRole;
import io.zeph.cli.internal.http.Caller;
import io.zeph.cli.internal.http.PageRoutes;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.producer.ZephProducer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WindowType;

/** The console. {@link PagesTest} runs these. */
class ConsoleCases extends OnDemo {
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
    browser.sees("main", "Home", homes + " streams", "Private", "PowerByDistrict holds it");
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
    browser.click("Terminate");
    browser.click("Terminate");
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
    browser.type("#sql", "-- my own draft");
    browser.driver().navigate().refresh();
    seesDraft("-- my own draft");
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
        .doesNotContain(token, "zeph-session", "my own draft");

    browser.click("New query");
    browser.sees("#plan", "can take part");
    browser.type("#sql", "-- a second draft");
    demo.console().tokens().revoke(caller -> caller.name().equals("reader"));
    browser.sees("main", "Your session has ended");
    browser.type(
        "input",
        token(demo.console(), new Caller("reader", Set.of(ApiRole.READ), null)),
        Keys.ENTER);
    seesDraft("-- a second draft");
  }

  @Test
  void hostileNames_stayTextOnThePageAndInCsv() throws IOException {
    String schema = enrolWithHostileNames("Odd", "all");
    browser.open(PageRoutes.signInLink(demo.console().visitor()));
    browser.click("Schemas");
    browser.sees("main", schema, "<b>bold</b>");
    browser.click("Draft a query of `" + MARKUP);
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
    browser.click("Terminate");
    browser.click("Terminate");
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
        producer("roof", deployment.enrol(deployment.controller(), List.of(station)))) {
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
  void lateStreams_replaceTheirWindowsRows() throws IOException {
    deployment.registerSchema(
        "schema",
        """
        name: Gauge
        tick: 1h
        idle: absent
        streamAttributes: [{name: rain, type: integer, min: 0, max: 100}]
        streamPolicyOptions: [{name: open, option: public}]
        """);
    PolicyText open = PolicyText.of("policy", "privacyPolicy: {rain: open}").withBackfill();
    Map<String, String> credentials =
        deployment.enrol(
            deployment.controller(),
            Stream.of("hill", "vale")
                .map(id -> Enrolment.of(id, id, "Gauge").withPolicy(open))
                .toList());
    Instant from = Instant.parse("2024-01-01T00:00:00Z");
    Instant one = from.plus(Duration.ofHours(1));
    Instant two = from.plus(Duration.ofHours(2));
    String sql = "SELECT SUM(rain) AS mm FROM Gauge WINDOW TUMBLING (SIZE 1 HOUR) EMIT CHANGES";
    try (ZephProducer hill = producer("hill", credentials);
        ZephProducer vale = producer("vale", credentials)) {
      hill.send(from, Map.of("rain", 31));
      hill.advanceTo(one);
      hill.flush().join();
      deployment.analyst().backfill("Rain", "query", sql, from, two);
      browser.open(PageRoutes.signInLink(demo.console().visitor()));
      browser.click("Rain");
      browser.sees("#results", "31", "records are missing", "Can still recover, until");
      browser.assertFitsAPhone();
      browser.click("Retry windows");
      browser.click("Retry");
      browser.sees("#toast", "Rain");

      vale.send(from, Map.of("rain", 42));
      for (ZephProducer gauge : List.of(hill, vale)) {
        gauge.send(one, Map.of("rain", 44));
        gauge.advanceTo(two);
      }
    }

    browser.sees("#results", "73", "88", "Released, revision 1");
    assertThat(browser.driver().findElements(By.cssSelector("#results tbody tr"))).hasSize(2);
    browser.click("Download CSV");
    assertThat(browser.downloaded(".csv").lines())
        .hasSize(3)
        .noneMatch(row -> row.contains("withheld"));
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
  void console_leadsWithNoiseAndSaysWhomExactTotalsTrust() {
    browser.open(PageRoutes.signInLink(demo.console().visitor()));
    browser.sees("main tbody tr", "RoomTemperature", "Noisy");
    browser.click("PowerByDistrict");
    browser.sees("main", "Exact", "trust this server not to regroup them");
    browser.eventually(() -> browser.find("#group option[value*=Island]").click());
    browser.driver().navigate().refresh();
    browser.sees("#group option:checked", "Island");
    browser.click("New query");
    browser.sees("#plan", "Epsilon per window", "pays for every window", "RoomTemperature takes");
    assertThat(browser.find("#plan").getText()).doesNotContain("regroup");
    browser.type(
        "#sql",
        "SELECT SUM(solar) FROM Home WHERE district = 'Island' WINDOW TUMBLING (SIZE 1 HOUR)");
    browser.sees("#plan", "this server, not to regroup them");
    browser.type(
        "#sql",
        "CREATE STREAM Rival AS SELECT SUM(power) FROM Home WINDOW TUMBLING (SIZE 1 HOUR)"
            + " WITH (DERIVED = FALSE)");
    browser.sees("#plan", "would be refused", "holds power", "TERMINATE PowerByDistrict");
    assertThat(browser.find("button.primary").isEnabled()).isFalse();
  }

  @Test
  void derivedQuery_namesItsSourceAndHasItsNoise() {
    deployment
        .analyst()
        .execute(
            "query",
            "CREATE STREAM Warmest AS SELECT MAX(mean_celsius) FROM RoomTemperature WINDOW TUMBLING"
                + " (SIZE 10 SECONDS)");
    browser.open(PageRoutes.signInLink(demo.console().visitor()));
    browser.sees("main tbody tr:nth-child(2)", "Warmest", "derived from RoomTemperature", "Noisy");

    browser.click("Warmest");
    browser.sees("#lineage", "Derived from RoomTemperature");
    assertThat(browser.find("main").getText()).doesNotContain("Exact", "regroup", "Retry windows");
    browser.click("RoomTemperature");
    browser.sees("#lineage", "Feeds Warmest");
  }

  private static ZephProducer producer(String stream, Map<String, String> credentials) {
    return ZephProducer.builder(folder.resolve(stream))
        .kafkaProperties(deployment.kafka())
        .eventTime()
        .open(credentials.get(stream));
  }

  private static void seesDraft(String sql) {
    browser.eventually(
        () -> assertThat(browser.find("#sql").getDomProperty("value")).isEqualTo(sql));
  }

  private static void seesContributors(String count) {
    browser.eventually(
        () ->
            assertThat(browser.find("#results tbody tr td:nth-child(3)").getText())
                .startsWith(count + " of "));
    browser.sees(".tiles .figure", count);
  }
}
