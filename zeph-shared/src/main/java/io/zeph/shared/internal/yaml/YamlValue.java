package io.zeph.shared.internal.yaml;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Durations;
import io.zeph.shared.internal.text.Literals;
import io.zeph.shared.internal.text.Suggestions;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A value in a YAML file. The getter that is called decides its type, so {@code NO} and {@code 007}
 * stay text where text is wanted. Every failure is an {@link InvalidInputException} with file, line
 * and column. Only {@link #oneOf} quotes a value.
 */
public final class YamlValue {
  private static final Pattern LINE_END = Pattern.compile("\\r\\n|\\r|\\n");

  private final String name;
  private final Place key;
  private final YamlNode node;

  private YamlValue(String name, Place key, YamlNode node) {
    this.name = name;
    this.key = key;
    this.node = node;
  }

  /** Reads one document, within limits on its size, depth and aliases. */
  public static YamlValue parse(String source, String yaml) {
    YamlNode root = YamlReader.read(source, yaml);
    return new YamlValue("the file", root.place(), root);
  }

  public int line() {
    return node.place().line();
  }

  public int column() {
    return node.place().column();
  }

  public boolean isNull() {
    return YamlReader.isNull(node);
  }

  public boolean isList() {
    return node instanceof YamlNode.Sequence;
  }

  public boolean isMap() {
    return node instanceof YamlNode.Mapping;
  }

  /** An error at this value, for the caller to throw. */
  public InvalidInputException error(String message) {
    return node.place().error(message);
  }

  /** An error at the key that this value stands under. */
  public InvalidInputException keyError(String message) {
    return key.error(message);
  }

  /** A map's entries in the file's order. A value left empty has none. */
  public Map<String, YamlValue> entries() {
    Map<String, YamlValue> entries = new LinkedHashMap<>();
    rawEntries().forEach((key, entry) -> entries.put(key, child(key, entry)));
    return entries;
  }

  /** The text that this map was read from, with more entries in front of its first. */
  public String withEntries(String yaml, Map<String, String> more) {
    Place first = rawEntries().values().iterator().next().key();
    int lineStart = 0;
    Matcher lineEnd = LINE_END.matcher(yaml);
    for (int line = 1; line < first.line() && lineEnd.find(); line++) {
      lineStart = lineEnd.end();
    }
    lineStart += lineStart == 0 && yaml.startsWith("\uFEFF") ? 1 : 0;
    int at = yaml.offsetByCodePoints(lineStart, first.column() - 1);
    boolean braces = !first.equals(node.place());
    StringBuilder text = new StringBuilder(yaml.substring(0, at));
    more.forEach(
        (key, value) ->
            text.append(
                braces
                    ? "\"%s\": \"%s\", ".formatted(key, value)
                    : key + ": " + value + "\n" + " ".repeat(first.column() - 1)));
    return text.append(yaml, at, yaml.length()).toString();
  }

  /** Refuses any other key in this map, and returns the map. */
  public YamlValue allowKeys(String... known) {
    List<String> allowed = List.of(known);
    rawEntries()
        .forEach(
            (key, entry) -> {
              if (!allowed.contains(key)) {
                throw entry.key().error(Suggestions.unknown("key", key, allowed));
              }
            });
    return this;
  }

  /** The value under a key. A key left empty is found, so that it never passes for a default. */
  public Optional<YamlValue> find(String key) {
    return Optional.ofNullable(rawEntries().get(key)).map(entry -> child(key, entry));
  }

  public YamlValue get(String key) {
    return find(key)
        .orElseThrow(
            () -> error(name + (isNull() ? " is empty, and" : "") + " needs the key " + key));
  }

  /** A list's items. A value left empty has none, and any other value is a list of one. */
  public List<YamlValue> items() {
    if (node instanceof YamlNode.Sequence list) {
      return list.items().stream()
          .map(item -> new YamlValue("an item of " + name, item.place(), item))
          .toList();
    }
    return isNull() ? List.of() : List.of(this);
  }

  /** The items under a key of this map, or none without that key. */
  public List<YamlValue> items(String key) {
    return find(key).map(YamlValue::items).orElse(List.of());
  }

  public String text() {
    if (!(node instanceof YamlNode.Scalar scalar)) {
      throw expected("a single value");
    }
    if (scalar.isNull()) {
      throw keyError(name + " needs a value");
    }
    return scalar.text();
  }

  public boolean bool() {
    return Literals.truth(text()).orElseThrow(() -> expected("true or false"));
  }

  public int integer(int min, int max) {
    return (int) units(0, min, max);
  }

  /** A number in units of {@code 10^-scale}, such as its bounds are. Nothing is rounded. */
  public long units(int scale, long min, long max) {
    OptionalLong units = Literals.units(text(), scale);
    if (units.isPresent() && units.getAsLong() >= min && units.getAsLong() <= max) {
      return units.getAsLong();
    }
    String range = " from " + plain(min, scale) + " to " + plain(max, scale);
    throw expected(
        scale == 0
            ? "a whole number" + range
            : "a number" + range + " with at most " + scale + " decimals");
  }

  /** A length of time, in milliseconds. */
  public long duration() {
    return Durations.parse(text())
        .orElseThrow(() -> expected("a duration such as " + Durations.EXAMPLES));
  }

  /** The one of some words that this value spells, in any letter case. */
  public String oneOf(String what, List<String> words) {
    int index = Literals.symbol(text(), words);
    if (index < 0) {
      throw error(Suggestions.unknown(what, text(), words));
    }
    return words.get(index);
  }

  /** The one of some things whose name this value spells, in any letter case. */
  public <T> T oneOf(String what, List<T> things, Function<T, String> nameOf) {
    List<String> names = things.stream().map(nameOf).toList();
    return things.get(names.indexOf(oneOf(what, names)));
  }

  /** An enum constant, spelled in lower case with hyphens. */
  public <E extends Enum<E>> E constant(String what, Class<E> type) {
    return oneOf(
        what,
        List.of(type.getEnumConstants()),
        constant -> constant.name().toLowerCase(Locale.ROOT).replace('_', '-'));
  }

  private Map<String, YamlNode.Entry> rawEntries() {
    if (node instanceof YamlNode.Mapping map) {
      return map.entries();
    }
    if (isNull()) {
      return Map.of();
    }
    throw expected("a map of `key: value` lines");
  }

  private static YamlValue child(String key, YamlNode.Entry entry) {
    return new YamlValue(key, entry.key(), entry.value());
  }

  private InvalidInputException expected(String what) {
    return error(name + " must be " + what);
  }

  private static String plain(long units, int scale) {
    return BigDecimal.valueOf(units, scale).stripTrailingZeros().toPlainString();
  }
}
