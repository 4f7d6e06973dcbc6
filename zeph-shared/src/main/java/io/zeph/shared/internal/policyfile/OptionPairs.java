package io.zeph.shared.internal.policyfile;

import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.schema.OptionKind;
import java.util.Optional;

/** Says why two options cannot be on one attribute, and what to choose instead. */
final class OptionPairs {
  private OptionPairs() {}

  /** Takes the choice whose kind hides more first. */
  static Optional<String> fault(Choice first, Choice second) {
    return reason(first, second)
        .map(
            reason ->
                "%s cannot have both %s and %s: %s"
                    .formatted(first.attribute(), first.option(), second.option(), reason));
  }

  private static Optional<String> reason(Choice first, Choice second) {
    if (first.kind() == second.kind()) {
      return Optional.of("both are %s. Keep one of them.".formatted(first.kind().spelling()));
    }
    if (second.kind() == OptionKind.PUBLIC) {
      return Optional.of("public already allows every query. Keep one of them.");
    }
    if (!first.kind().needsPopulation()) {
      return Optional.of(
          "each would release the same time for this stream alone. Keep one of them.");
    }
    if (second.kind() == OptionKind.AGGREGATE) {
      return Optional.of(
          "exact totals would undo the noise. Keep one of them; aggregate allows noisy queries"
              + " too.");
    }
    if (first.kind() == OptionKind.AGGREGATE) {
      return Optional.of(
          "all streams' own totals minus all exact totals are the readings that some window left out, which can be one person's. Put a dp-aggregate option beside %s instead."
              .formatted(second.option()));
    }
    return switch (first.protocol()) {
      case PAIRWISE, TRUSTEES, PROVED -> Optional.empty();
      case TWO_SERVER ->
          Optional.of(
              "under two-server the controller releases nothing of the attribute, so there would be"
                  + " no totals of its own. Choose a dp-aggregate option under pairwise or"
                  + " trustees.");
    };
  }
}
