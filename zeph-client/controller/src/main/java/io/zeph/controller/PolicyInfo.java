package io.zeph.controller;

import io.zeph.shared.internal.text.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The policy in force for a stream.
 *
 * @param yaml the text that it was read from
 * @param since when it was set
 * @param backfill whether it covers data from before that too
 * @param service the only service that may query the stream, if it names one
 * @param choices one for each attribute that is not private, or two for one that has its own totals
 *     beside noisy ones
 * @param trustees the names of those whom the owner trusts, each on its own
 * @param recipient the public key of the only one who may get results, if it names one
 * @param earlierChoices the terms on which each attribute last had each option in an earlier
 *     policy, most recent first. Consent to backfill replaces all earlier policies.
 */
public record PolicyInfo(
    String yaml,
    Instant since,
    boolean backfill,
    @Nullable String service,
    @Nullable Instant validFrom,
    @Nullable Instant validUntil,
    List<AttributeChoice> choices,
    List<String> trustees,
    @Nullable String recipient,
    List<AttributeChoice> earlierChoices) {
  /** One without earlier choices. */
  public PolicyInfo(
      String yaml,
      Instant since,
      boolean backfill,
      @Nullable String service,
      @Nullable Instant validFrom,
      @Nullable Instant validUntil,
      List<AttributeChoice> choices,
      List<String> trustees,
      @Nullable String recipient) {
    this(
        yaml,
        since,
        backfill,
        service,
        validFrom,
        validUntil,
        choices,
        trustees,
        recipient,
        List.of());
  }

  /**
   * What the owner allows for one attribute.
   *
   * @param option the name that the schema gives the choice
   * @param kind {@code public}, {@code stream-aggregate}, {@code aggregate}, {@code dp-aggregate}
   *     or {@code proved}
   * @param protocol {@code pairwise}, {@code trustees}, {@code two-server} or {@code proved}
   * @param clients the minimum population, or 0 where the kind has none
   * @param window the finest window; under two-server the only one
   * @param windowText the window as a schema spells it, such as {@code 30m} or {@code 1mo}. In
   *     {@code window} a month has its mean length.
   */
  public record AttributeChoice(
      String attribute,
      String option,
      String kind,
      String protocol,
      int clients,
      Duration window,
      String windowText) {

    /** One with a fixed window. */
    public AttributeChoice(
        String attribute,
        String option,
        String kind,
        String protocol,
        int clients,
        Duration window) {
      this(attribute, option, kind, protocol, clients, window, Durations.format(window.toMillis()));
    }
  }
}
