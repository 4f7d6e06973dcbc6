package io.zeph.cli.internal.input.value;

import io.zeph.cli.internal.input.table.CellText;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.MetadataAttribute;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Literals;
import io.zeph.shared.internal.text.Suggestions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The header under which each attribute is looked for: its own name, or that of --column. */
public final class ColumnNames {
  private final Map<String, String> renamed = new HashMap<>();

  /** Each of {@code options} is ATTRIBUTE=HEADER. */
  public ColumnNames(List<String> options, Schema schema) {
    List<String> attributes =
        Stream.concat(
                schema.attributes().stream().map(Attribute::name),
                schema.metadata().stream().map(MetadataAttribute::name))
            .toList();
    for (String option : options) {
      List<String> sides = sides(option);
      int index = Literals.symbol(sides.get(0), attributes);
      if (index < 0) {
        throw new InvalidInputException(
            "--column: " + Suggestions.unknown("attribute", sides.get(0), attributes));
      }
      if (renamed.put(attributes.get(index), sides.get(1)) != null) {
        throw new InvalidInputException("--column names " + attributes.get(index) + " twice");
      }
    }
  }

  /** The attribute and the header in one option. */
  public static List<String> sides(String option) {
    String[] sides = option.split("=", 2);
    if (sides.length < 2 || sides[1].isBlank()) {
      throw new InvalidInputException(
          "--column " + Suggestions.quote(option) + " is not ATTRIBUTE=HEADER");
    }
    return List.of(CellText.tidy(sides[0]), CellText.tidy(sides[1]));
  }

  public String of(String attribute) {
    return renamed.getOrDefault(attribute, attribute);
  }

  public boolean isRenamed(String attribute) {
    return renamed.containsKey(attribute);
  }

  /** A sentence for an attribute whose column was not found. */
  public static String advice(String attribute) {
    return "To read it from another column, pass --column " + attribute + "=HEADER.";
  }
}
