package io.zeph.server.internal.protocol.pairwise;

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
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * Accepts streams that ask for this protocol or for none. All such streams can share a group, so
 * this class is also the protocol's only {@code ProtocolChoice}.
 */
public final class PairwisePlanner implements PlannerProtocol, ProtocolChoice {
  private final PlannerContext context;

  public PairwisePlanner(PlannerContext context) {
    this.context = context;
  }

  @Override
  public Optional<Refusal> checkParties(Policy policy, Demands demands) {
    return PolicyCheck.ofParties(policy, demands, null, context.query().recipient());
  }

  @Override
  public Checked<Contribution> qualify(CatalogStream stream, CatalogStream.Device device) {
    return Contribution.ofController(device, context.query().outputMap());
  }

  @Override
  public Collection<ProtocolChoice> choicesFor(List<Candidate> candidates) {
    return List.of(this);
  }

  @Override
  public Protocol protocol() {
    return Protocol.PAIRWISE;
  }

  @Override
  public Optional<Refusal> refusalOf(Candidate candidate) {
    return context
        .checkProtocol(candidate, protocol())
        .or(() -> checkParties(candidate.stream().policy(), candidate.demands()));
  }

  @Override
  public List<Identity> thirdParties(List<Candidate> roster) {
    return List.of();
  }

  @Override
  public boolean canRun(List<Candidate> roster) {
    return true;
  }

  @Override
  public NoiseShares noise(Group group) {
    return NoiseShares.ofOwners(group.countedOwners(), group.colluders());
  }

  @Override
  public boolean chargesWithheldWindows() {
    return false;
  }

  @Override
  public boolean refusesWholeWindows() {
    return false;
  }

  @Override
  public String trust(Group group) {
    return "no third party";
  }
}
