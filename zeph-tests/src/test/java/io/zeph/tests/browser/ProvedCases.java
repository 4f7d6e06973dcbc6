package io.zeph.tests.browser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.zeph.cli.internal.http.PageRoutes;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.producer.SensorIdentity;
import io.zeph.producer.ZephProducer;
import io.zeph.producer.internal.chain.SensorKeys;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.KeyText;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Proved functions on both pages. {@link PagesTest} runs these. */
class ProvedCases extends OnDemo {
  private static final String SCHEMA =
      """
      name: Boiler
      tick: 6h
      maxEventsPerTick: 1
      streamAttributes: [{name: heat, type: integer, min: 0, max: 1000}]
      functions:
        - name: bill
          description: What your heating costs, <b>in pence</b>.
          reads: [heat]
          parameters: {price: [10, 10, 25, 25]}
          source: |
            param price: list[4] of 0..100
            let rates = time_of_day.map(t -> price[t / 06:00])
            output pence: 0..100000 = zip(heat, rates).map((x, rate) -> x * rate).sum()
      streamPolicyOptions:
        - {name: billing, option: proved, function: bill, window: [1d]}
        - {name: noisy, option: dp-aggregate, clients: [20], window: [1d], budget: {epsilon: 1}}
      """;
  private static final Instant DAY = Instant.parse("2024-03-01T00:00:00Z");

  @Test
  void owner_readsWhatAFunctionReveals_approvesIt_andSeesItsRelease() {
    assumeTrue(Program.isAvailable());
    String hash = SchemaParser.parse("schema", SCHEMA).functions().get(0).hash().hex();
    deployment.registerSchema("schema", SCHEMA);
    Enrolment stream =
        Enrolment.of("flat-1", "loft", "Boiler")
            .withPolicy(PolicyText.of("p", "privacyPolicy: {}").withBackfill());
    String credentials = deployment.enrol(deployment.controller(), List.of(stream)).get("loft");

    openAsOwner("flat-1");
    browser.click("Change Heat");
    browser.click("Proved result");
    browser.sees(
        "dialog",
        "What your heating costs, <b>in pence</b>.",
        "“pence” (from 0 to 100,000)",
        "at most 17 bits a period",
        "at which times your device has a reading",
        "cannot change the figures",
        "price: 10 (2 times); 25 (2 times)");
    assertThat(browser.find("dialog").getText()).doesNotContain(hash, "param price");
    browser.find("dialog .proved summary").click();
    browser.sees("dialog", hash, "param price: list[4] of 0..100");
    browser.assertFitsAPhone();
    // This keeps backfill, so that a past day can be billed.
    browser.find("dialog input[type=checkbox]").sendKeys(Keys.SPACE);
    browser.click("Save");
    browser.sees("#choices", "Only as your own daily proved result", "at most 17 bits");
    assertThat(deployment.controller().policy("loft").yaml()).contains(hash);

    upload(credentials, 3, 0, 7, 2);
    deployment
        .analyst()
        .backfill(
            "Heating",
            "query",
            "SELECT STREAM_ID, bill(heat) AS pence FROM Boiler WINDOW TUMBLING (SIZE 1 DAY) GROUP"
                + " BY STREAM_ID",
            DAY,
            DAY.plus(Duration.ofDays(1)));
    browser.sees("#releases", "Your own proved result “bill”, calculated from heat", "1 period");

    browser.click("Change Heat");
    browser.click("Blurred totals");
    browser.click("Also my own totals");
    browser.sees("dialog", "and as your own daily proved result", "at most 17 bits");
    browser.click("Save");
    browser.sees(
        "#choices",
        "In blurred daily totals of at least 20 people, and as your own daily proved result");
    browser.assertReadsWellOnAPhone();

    browser.open(PageRoutes.signInLink(demo.console().visitor()));
    browser.click("Schemas");
    browser.sees(
        "main",
        "Each stream's proved function, over 1 day exactly",
        "bill(heat)",
        hash.substring(0, 12));
  }

  private static void upload(String credentials, int... readings) {
    SensorKeys keys = deployment.folder().sensors().apply("loft");
    SensorIdentity sensor =
        SensorIdentity.of(
            KeyText.format(keys.keys().seed()),
            Pem.encodeCertificate(keys.certificate().certificate()));
    try (ZephProducer boiler =
        ZephProducer.builder(folder.resolve("loft"))
            .kafkaProperties(deployment.kafka())
            .eventTime()
            .open(credentials, sensor)) {
      for (int tick = 0; tick < readings.length; tick++) {
        boiler.send(DAY.plus(Duration.ofHours(6L * tick)), Map.of("heat", readings[tick]));
      }
      boiler.advanceTo(DAY.plus(Duration.ofDays(1)));
    }
  }
}
