package io.zeph.server.internal.planner;

import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.PolicyOption;
import io.zeph.shared.internal.schema.Protocol;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** One protocol's rules on which streams qualify for one query. */
public interface PlannerProtocol {
  interface Factory {
    PlannerProtocol create(Protocol protocol, PlannerContext context);
  }

  /** Whether a choice repeats those terms of an option that only this protocol depends on. */
  default boolean matchesOption(Choice choice, PolicyOption option) {
    return true;
  }

  /** Holds the available third parties, and the query's recipient, against a policy. */
  Optional<Refusal> checkParties(Policy policy, Demands demands);

  /** The last check of a stream whose policy asks for this protocol. */
  Checked<Contribution> qualify(CatalogStream stream, CatalogStream.Device device);

  /** The ways to run a group under this protocol that some of its streams ask for. */
  Collection<ProtocolChoice> choicesFor(List<Candidate> candidates);
}
