package io.zeph.cli.internal.init;

import io.zeph.cli.internal.input.table.Header;
import io.zeph.shared.internal.schema.MetadataAttribute;
import java.text.Normalizer;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Makes names that a schema accepts and a query can spell without quotes. */
final class AttributeNames {
  /** Leaves room in a name's 64 characters for a prefix or a number. */
  private static final int MAX_LENGTH = 48;

  private AttributeNames() {}

  /**
   * A name for each header. No made-up name equals a header, whose column replay would then read.
   *
   * @param chosen the headers that the user has named, by attribute
   */
  static Map<String, String> of(Collection<String> headers, Map<String, String> chosen) {
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    taken.add(MetadataAttribute.STREAM_ID);
    taken.addAll(chosen.keySet());
    Map<String, String> names = new HashMap<>();
    for (String header : headers) {
      chosen.forEach(
          (attribute, column) -> {
            if (Header.isSameName(column, header)) {
              names.putIfAbsent(header, attribute);
            }
          });
      if (taken.add(header) && identifier(header, "x").equals(header)) {
        names.putIfAbsent(header, header);
      }
    }
    Map<String, String> inOrder = new LinkedHashMap<>();
    for (String header : headers) {
      String name = names.get(header);
      inOrder.put(header, name != null ? name : unused(identifier(header, "x"), taken));
    }
    return inOrder;
  }

  /** {@code Power} for the file {@code power.csv}. */
  static String ofSchema(String stem) {
    String name = identifier(stem, "Readings");
    return Character.toUpperCase(name.charAt(0)) + name.substring(1);
  }

  /** {@code Power_W} for {@code Power (W)}. The prefix goes before what has no letter in front. */
  private static String identifier(String text, String prefix) {
    String words =
        Normalizer.normalize(text, Normalizer.Form.NFKC)
            .replaceAll("[^\\p{L}\\p{M}\\p{Nd}_]+|[^\\x00-\\uFFFF]", " ")
            .strip()
            .replaceAll(" +", "_");
    String name = words.matches("[\\p{L}_].*") ? words : prefix + words;
    return name.substring(0, Math.min(name.length(), MAX_LENGTH));
  }

  /**
   * The lower-case words of a header, however they are joined: {@code deviceId}, {@code device_id}.
   */
  static List<String> words(String header) {
    String apart =
        header.replaceAll("(?<=\\p{Ll})(?=\\p{Lu})", " ").replaceAll("[^\\p{L}\\p{Nd}]+", " ");
    return List.of(apart.strip().toLowerCase(Locale.ROOT).split(" ", -1));
  }

  private static String unused(String wanted, Set<String> taken) {
    String name = wanted;
    for (int number = 2; !taken.add(name); number++) {
      name = wanted + "_" + number;
    }
    return name;
  }
}
