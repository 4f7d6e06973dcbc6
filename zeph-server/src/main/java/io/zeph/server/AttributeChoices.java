package io.zeph.server;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * What the owners of a schema's streams allow for one attribute.
 *
 * @param allowed the most common first; streams that keep the attribute private are in none
 * @param heldBy for each running query, the streams whose attribute no other query can have
 */
public record AttributeChoices(
    String attribute, List<Choice> allowed, Map<String, Integer> heldBy) {

  /**
   * Terms that some streams' policies have.
   *
   * @param option its name in the schema
   * @param kind as a schema spells it, such as {@code dp-aggregate}
   * @param clients the fewest owners in a result, or 0 if the kind has no such limit
   * @param window the finest window
   * @param sealed whether results must be sealed for a recipient
   * @param free how many of the streams no running query holds
   * @param windowText the window as a schema spells it, such as {@code 30m} or {@code 1mo}. In
   *     {@code window} a month has its mean length.
   */
  public record Choice(
      String option,
      String kind,
      String protocol,
      int clients,
      Duration window,
      boolean sealed,
      int streams,
      int free,
      String windowText) {}
}
