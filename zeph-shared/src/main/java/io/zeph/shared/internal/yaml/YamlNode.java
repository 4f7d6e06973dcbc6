package io.zeph.shared.internal.yaml;

import java.util.List;
import java.util.Map;

/** The shape of a piece of YAML. Aliases share their anchor's node. */
sealed interface YamlNode {
  Place place();

  /** A scalar as it was written, with no guess at its type. */
  record Scalar(Place place, String text, boolean isNull) implements YamlNode {}

  record Sequence(Place place, List<YamlNode> items) implements YamlNode {}

  record Mapping(Place place, Map<String, Entry> entries) implements YamlNode {}

  record Entry(Place key, YamlNode value) {}
}
