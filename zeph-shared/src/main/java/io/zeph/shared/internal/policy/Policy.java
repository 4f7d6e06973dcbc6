package io.zeph.shared.internal.policy;

import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.schema.OptionKind;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An owner's choices for one stream. An attribute without a choice is private. One with two has a
 * {@code dp-aggregate}, and then a {@code stream-aggregate} or {@code proved}.
 *
 * @param service the only service that may query the stream, if the owner named one
 * @param validFromMillis windows must start at or after this
 * @param validUntilMillis windows must end at or before this
 * @param backfill whether the policy also covers data from before it was set
 * @param trustees the certified names of those whom the owner trusts, each on its own
 * @param recipient the only one for whom results may be released, if the owner named one
 */
public record Policy(
    @Nullable String service,
    long validFromMillis,
    long validUntilMillis,
    boolean backfill,
    List<Choice> choices,
    List<String> trustees,
    @Nullable PublicKeys recipient) {

  public static final Policy ALL_PRIVATE = new Policy(null, 0, Long.MAX_VALUE, false, List.of());

  public Policy {
    choices = List.copyOf(choices);
    trustees = List.copyOf(trustees);
  }

  /** A policy that names no trustee and no recipient. */
  public Policy(
      @Nullable String service,
      long validFromMillis,
      long validUntilMillis,
      boolean backfill,
      List<Choice> choices) {
    this(service, validFromMillis, validUntilMillis, backfill, choices, List.of(), null);
  }

  /** The choices for an attribute, and none if it is private. */
  public List<Choice> choicesOf(String attribute) {
    return choices.stream()
        .filter(
            choice -> choice.attribute().equals(attribute) && choice.kind() != OptionKind.PRIVATE)
        .toList();
  }

  /** The attributes that allow the stream's own results beside noisy totals of a population. */
  public Set<String> attributesWithTwoOptions() {
    Set<String> both = attributesOf(OptionKind.STREAM_AGGREGATE);
    both.addAll(attributesOf(OptionKind.PROVED));
    both.retainAll(attributesOf(OptionKind.DP_AGGREGATE));
    return both;
  }

  public Policy withBackfill() {
    return new Policy(
        service, validFromMillis, validUntilMillis, true, choices, trustees, recipient);
  }

  public Policy withTrustees(List<String> names) {
    return new Policy(
        service, validFromMillis, validUntilMillis, backfill, choices, names, recipient);
  }

  /** Whether some attribute is released through trustees. */
  public boolean needsTrustees() {
    return choices.stream().anyMatch(choice -> choice.protocol().needsThirdParty());
  }

  private Set<String> attributesOf(OptionKind kind) {
    return choices.stream()
        .filter(choice -> choice.kind() == kind)
        .map(Choice::attribute)
        .collect(Collectors.toCollection(HashSet::new));
  }
}
