package io.zeph.shared.internal.schema;

import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.yaml.YamlValue;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Names that must differ by more than letter case, since queries ignore it. */
final class Namespace {
  private final Map<String, Integer> lines = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** Reads a name and takes it. */
  String declare(YamlValue value) {
    String name = read(value);
    if (name.equalsIgnoreCase(MetadataAttribute.STREAM_ID)) {
      throw value.error("the name " + MetadataAttribute.STREAM_ID + " is reserved");
    }
    Integer earlier = lines.put(name, value.line());
    if (earlier != null) {
      throw value.error("the name " + name + " is already used on line " + earlier);
    }
    return name;
  }

  /** Reads the symbols of a declaration, which has some exactly if it is an enum. */
  static List<String> symbols(YamlValue declaration, boolean isEnum) {
    if (!isEnum) {
      Keys.forbid(declaration, "only an enum has one", "symbols");
      return List.of();
    }
    YamlValue list = declaration.get("symbols");
    Set<String> symbols = new LinkedHashSet<>();
    for (YamlValue item : list.items()) {
      if (!symbols.add(read(item))) {
        throw item.error("the symbol " + item.text() + " is listed twice");
      }
    }
    if (symbols.isEmpty() || symbols.size() > Schema.MAX_WIDTH) {
      throw list.error("an enum has 1 to " + Schema.MAX_WIDTH + " symbols");
    }
    return List.copyOf(symbols);
  }

  static String read(YamlValue value) {
    String name = value.text();
    if (!Names.isValid(name) || !name.equals(name.strip())) {
      throw value.error(
          "a name has 1 to "
              + Names.MAX_LENGTH
              + " characters, no control characters and no space at either end");
    }
    return name;
  }
}
