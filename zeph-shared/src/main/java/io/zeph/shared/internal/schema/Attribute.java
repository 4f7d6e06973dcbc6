package io.zeph.shared.internal.schema;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * A private field of a reading. Every value is encoded as an integer: a decimal times {@code
 * 10^scale}, a boolean as 0 or 1, an enum as the index of its symbol.
 *
 * @param min the least encoded value
 * @param max the greatest encoded value
 * @param edges ascending limits of the buckets, encoded; bucket i is {@code [edges[i], edges[i+1])}
 *     and the last one includes its upper edge. An enum or boolean with n values has the edges
 *     0..n. Empty if the attribute has no buckets.
 */
public record Attribute(
    String name,
    Type type,
    int scale,
    long min,
    long max,
    boolean clamp,
    boolean optional,
    List<String> symbols,
    List<Long> edges,
    String description) {

  public enum Type {
    INTEGER,
    DECIMAL,
    BOOLEAN,
    ENUM
  }

  public Attribute {
    symbols = List.copyOf(symbols);
    edges = List.copyOf(edges);
  }

  public boolean isNumber() {
    return type == Type.INTEGER || type == Type.DECIMAL;
  }

  public int bucketCount() {
    return Math.max(0, edges.size() - 1);
  }

  public BigDecimal decode(long encoded) {
    return BigDecimal.valueOf(encoded, scale);
  }

  /** Everything that gives an encoded value its meaning. Names are length-prefixed. */
  String definition() {
    StringBuilder text = new StringBuilder(quoted(name));
    text.append(' ').append(type).append(' ').append(scale);
    text.append(' ').append(min).append(' ').append(max);
    symbols.forEach(symbol -> text.append(' ').append(quoted(symbol)));
    return text.toString();
  }

  private static String quoted(String text) {
    return text.getBytes(StandardCharsets.UTF_8).length + ":" + text;
  }
}
