package io.zeph.controller.internal.plan;

import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.policy.Policy;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What some policies say of a window of one plan. Many streams in a row ask about the same, so the
 * last answer is kept.
 */
final class WindowVerdict {
  private final OutputMap map;
  private final List<Policy> policies;
  private @Nullable Window last;
  private @Nullable Refusal refusal;

  /** Takes the policies oldest first. */
  WindowVerdict(OutputMap map, List<Policy> policies) {
    this.map = map;
    this.policies = policies;
  }

  @Nullable Refusal refusalOf(Window window) {
    if (!window.equals(last)) {
      refusal = check(window);
      last = window;
    }
    return refusal;
  }

  private @Nullable Refusal check(Window window) {
    for (int i = policies.size() - 1; i >= 0; i--) {
      Optional<Refusal> found = PolicyCheck.ofWindow(map, policies.get(i), window);
      if (found.isPresent()) {
        return found.get();
      }
    }
    return null;
  }
}
