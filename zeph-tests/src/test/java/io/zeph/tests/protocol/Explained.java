package io.zeph.tests.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.explain.Explainer;
import io.zeph.server.internal.explain.WithheldWindows;
import io.zeph.shared.internal.plan.Window;
import io.zeph.tests.world.World;
import java.time.Instant;
import java.util.List;

/** What EXPLAIN says of a query. */
record Explained(List<List<String>> lines) {
  static Explained of(World world, String sql) {
    Explainer explainer = explainer(world);
    return new Explained(explainer.explain(world.bind(sql)));
  }

  static Explainer explainer(World world) {
    world.settle();
    return new Explainer(
        world.service(), world.catalog(), (launch, since) -> withheld(world, launch), world.now());
  }

  private static List<Window> withheld(World world, CatalogEntry.Query launch) {
    WithheldWindows windows = new WithheldWindows();
    for (JsonNode row : world.rows(launch.name())) {
      windows.add(
          new Window(millis(row.get("window_start")), millis(row.get("window_end"))),
          row.path("reason").asText());
    }
    return windows.spans();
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
