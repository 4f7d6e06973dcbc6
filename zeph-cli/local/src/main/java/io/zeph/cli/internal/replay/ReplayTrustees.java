package io.zeph.cli.internal.replay;

import io.zeph.shared.internal.policy.Policy;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The trustees that a replay starts, and that its owners trust. */
final class ReplayTrustees {
  private static final int COUNT = 3;

  private ReplayTrustees() {}

  /** None unless the policy needs some. Those that it names come first. */
  static List<String> of(Policy policy) {
    if (!policy.needsTrustees()) {
      return List.of();
    }
    return Stream.concat(
            policy.trustees().stream(),
            IntStream.rangeClosed(1, COUNT).mapToObj(number -> "trustee-" + number))
        .distinct()
        .limit(COUNT)
        .toList();
  }
}
