package io.zeph.server.internal.protocol.trustees;

import io.zeph.crypto.internal.identity.Identity;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.server.internal.message.NoiseShares;
import io.zeph.server.internal.planner.Candidate;
import io.zeph.server.internal.planner.Contribution;
import io.zeph.server.internal.planner.Group;
import io.zeph.server.internal.planner.PlannerContext;
import io.zeph.server.internal.planner.PlannerProtocol;
import io.zeph.server.internal.planner.ProtocolChoice;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.Protocol;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Accepts streams that ask for trustees and name an available one, and those that need no hiding.
 * The trustees follow from the roster, so this class is also the protocol's only {@code
 * ProtocolChoice}.
 */
public final class TrusteesPlanner implements PlannerProtocol, ProtocolChoice {
  private final PlannerContext context;
  private final List<String> available;

  public TrusteesPlanner(PlannerContext context) {
    this.context = context;
    this.available = context.trusteeNames();
  }

  @Override
  public Optional<Refusal> checkParties(Policy policy, Demands demands) {
    return PolicyCheck.ofParties(policy, demands, available, context.query().recipient());
  }

  @Override
  public Checked<Contribution> qualify(CatalogStream stream, CatalogStream.Device device) {
    return Contribution.ofController(device, context.query().outputMap());
  }

  @Override
  public Collection<ProtocolChoice> choicesFor(List<Candidate> candidates) {
    return !available.isEmpty()
            && candidates.stream().anyMatch(each -> context.asksFor(each, protocol()))
        ? List.of(this)
        : List.of();
  }

  @Override
  public Protocol protocol() {
    return Protocol.TRUSTEES;
  }

  @Override
  public Optional<Refusal> refusalOf(Candidate candidate) {
    return context
        .checkProtocol(candidate, protocol())
        .or(() -> checkParties(candidate.stream().policy(), candidate.demands()));
  }

  /** Those whom some owner trusts. Any other would only add noise, and could delay a window. */
  @Override
  public List<Identity> thirdParties(List<Candidate> roster) {
    Set<String> trusted = new HashSet<>();
    roster.forEach(each -> trusted.addAll(each.stream().policy().trustees()));
    return context.trustees().stream().filter(trustee -> trusted.contains(trustee.name())).toList();
  }

  @Override
  public boolean canRun(List<Candidate> roster) {
    return !thirdParties(roster).isEmpty();
  }

  @Override
  public NoiseShares noise(Group group) {
    return NoiseShares.wholeDraws(group.trustees().size());
  }

  @Override
  public boolean chargesWithheldWindows() {
    return true;
  }

  @Override
  public boolean refusesWholeWindows() {
    return false;
  }

  @Override
  public String trust(Group group) {
    List<String> trustees = new ArrayList<>();
    for (Identity trustee : group.trustees()) {
      long naming =
          group.roster().stream()
              .filter(each -> each.stream().policy().trustees().contains(trustee.name()))
              .map(Candidate::owner)
              .distinct()
              .count();
      trustees.add("%s (named by %d)".formatted(trustee.name(), naming));
    }
    return "that one of the trustees %s is honest".formatted(String.join(", ", trustees));
  }
}
