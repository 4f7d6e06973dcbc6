package io.zeph.tests.proved;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.QueryInfo;
import io.zeph.controller.ReleaseInfo;
import io.zeph.server.internal.catalog.CatalogTables;
import io.zeph.server.internal.explain.Explainer;
import io.zeph.server.internal.explain.WindowOutcomes;
import io.zeph.shared.internal.schema.Schema;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What analysts and owners are shown of proved functions. */
class ProvedViewsTest extends ProvedFleet {
  @ParameterizedTest
  @CsvSource({"billing, bill, 255", "winter, bill, 32", "flexible, lenient, 255"})
  void draft_callsTheApprovedFunction_whichTheOwnerSeesByName(
      String option, String function, String bill) {
    TestSensor sensor = home("a", option);
    launch(draft());
    world.runUntil(START + WINDOW);
    sensor.send(START, 3L, 0L, 7L, 2L);
    finish(1);

    assertThat(outcomes("WhStats")).containsExactly(bill);
    assertThat(controller.host().<List<QueryInfo>>inspect(world.now(), views -> views.queries("a")))
        .map(QueryInfo::function)
        .containsExactly(function);
    assertThat(
            controller.host().<List<ReleaseInfo>>inspect(world.now(), views -> views.releases("a")))
        .map(ReleaseInfo::function)
        .containsExactly(function);
  }

  @Test
  void describe_listsFunctionsAndTheirOptions() {
    Schema schema = world.catalog().schemas().get(0);

    assertThat(CatalogTables.schema(schema))
        .contains(
            List.of(
                "bill", "function", "", "of wh, hash " + schema.functions().get(0).hash().hex()),
            List.of(
                "winter",
                "option",
                "proved",
                "window [4m], function bill in UTC, only its own parameters"),
            List.of(
                "flexible",
                "option",
                "proved",
                "window [4m], function lenient in UTC, any parameters that leave 2 readings"
                    + " alike"));
  }

  private String draft() {
    world.settle();
    Schema schema = world.catalog().schemas().get(0);
    return new Explainer(
            world.service(), world.catalog(), (launch, since) -> new WindowOutcomes(), world.now())
        .draft(schema, schema.attributes().get(0));
  }
}
