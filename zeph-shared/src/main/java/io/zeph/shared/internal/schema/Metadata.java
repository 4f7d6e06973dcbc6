package io.zeph.shared.internal.schema;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Literals;
import io.zeph.shared.internal.text.Suggestions;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Checks a stream's metadata, and spells it the one way in which queries compare it. */
public final class Metadata {
  private static final int MAX_TEXT_LENGTH = 256;

  private Metadata() {}

  /**
   * Returns the canonical values in the order of their names. A blank value counts as missing.
   *
   * @throws InvalidInputException for an unknown name, a wrong value or a lacking one
   */
  public static Map<String, String> validate(Schema schema, Map<String, String> metadata) {
    Map<String, String> canonical = new TreeMap<>();
    metadata.forEach(
        (name, value) -> {
          MetadataAttribute attribute = attribute(schema, name);
          if (value != null && !value.isBlank()) {
            canonical.put(name, canonical(attribute, value));
          }
        });
    for (MetadataAttribute attribute : schema.metadata()) {
      if (!attribute.optional() && !canonical.containsKey(attribute.name())) {
        throw new InvalidInputException(
            "the metadata attribute " + attribute.name() + " has no value, and is not optional");
      }
    }
    return Collections.unmodifiableMap(canonical);
  }

  /** The metadata attribute with exactly this name. Any other name is invalid input. */
  public static MetadataAttribute attribute(Schema schema, String name) {
    for (MetadataAttribute attribute : schema.metadata()) {
      if (attribute.name().equals(name)) {
        return attribute;
      }
    }
    List<String> known = schema.metadata().stream().map(MetadataAttribute::name).toList();
    throw new InvalidInputException(Suggestions.unknown("metadata attribute", name, known));
  }

  /** One value: stripped text, an integer's plain digits, or a symbol as the schema spells it. */
  public static String canonical(MetadataAttribute attribute, String value) {
    return switch (attribute.type()) {
      case STRING -> text(attribute, value.strip());
      case INTEGER ->
          Long.toString(
              Literals.units(value, 0)
                  .orElseThrow(
                      () ->
                          new InvalidInputException(attribute.name() + " must be a whole number")));
      case ENUM -> symbol(attribute, value);
    };
  }

  private static String text(MetadataAttribute attribute, String text) {
    if (text.length() > MAX_TEXT_LENGTH
        || text.chars().anyMatch(Character::isISOControl)
        || !StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
      throw new InvalidInputException(
          attribute.name()
              + " has at most "
              + MAX_TEXT_LENGTH
              + " characters, and no control characters");
    }
    return text;
  }

  private static String symbol(MetadataAttribute attribute, String value) {
    int index = Literals.symbol(value, attribute.symbols());
    if (index < 0) {
      throw new InvalidInputException(
          Suggestions.unknown(attribute.name(), value, attribute.symbols()));
    }
    return attribute.symbols().get(index);
  }
}
