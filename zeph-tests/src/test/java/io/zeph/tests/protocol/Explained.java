package io.zeph.tests.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.explain.Explainer;
import io.zeph.server.internal.explain.WindowOutcomes;
import io.zeph.shared.internal.plan.Window;
import io.zeph.tests.world.World;
import java.time.Instant;
import java.util.List;

/** What EXPLAIN says of a query. */
record Explained(List<List<String>> lines) {
  static Explained of(World world, String sql) {
    Explainer explainer = explainer(world);
    return new Explained(explainer.explain(world.bindAny(sql)));
  }

  /** As if the earlier queries' rows were too many to read, or gone. */
  static Explained withoutRows(World world, String sql) {
    world.settle();
    Explainer explainer =
        new Explainer(
            world.service(), world.catalog(), (launch, since) -> new WindowOutcomes(), world.now());
    return new Explained(explainer.explain(world.bindAny(sql)));
  }

  static Explainer explainer(World world) {
    world.settle();
    return new Explainer(
        world.service(), world.catalog(), (launch, since) -> rows(world, launch), world.now());
  }

  private static WindowOutcomes rows(World world, CatalogEntry.Query launch) {
    WindowOutcomes windows = new WindowOutcomes();
    for (JsonNode row : world.rows(launch.name())) {
      windows.add(
          world.service().queries().bind(launch.source()),
          new Window(millis(row.get("window_start")), millis(row.get("window_end"))),
          name -> row.path(name).asText(null));
    }
    return windows;
  }

  private static long millis(JsonNode time) {
    return Instant.parse(time.asText()).toEpochMilli();
  }

  List<String> all(String property) {
    return lines.stream()
        .filter(line -> line.get(0).equals(property))
        .map(line -> line.get(1))
        .toList();
  }

  /** The values of a property, a line for each. */
  String get(String property) {
    return String.join("\n", all(property));
  }
}
