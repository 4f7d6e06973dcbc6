package io.zeph.tests.protocol;

import io.zeph.server.internal.explain.Explainer;
import io.zeph.tests.world.World;
import java.util.List;

/** What EXPLAIN says of a query. */
record Explained(List<List<String>> lines) {
  static Explained of(World world, String sql) {
    world.settle();
    Explainer explainer =
        new Explainer(world.service(), world.catalog(), launch -> List.of(), world.now());
    return new Explained(explainer.explain(world.bind(sql)));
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
