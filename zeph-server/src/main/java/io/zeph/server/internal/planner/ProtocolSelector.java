package io.zeph.server.internal.planner;

import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.Protocol;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Chooses each group's protocol. The owners' policies decide that, and never the query. */
final class ProtocolSelector {

  private final PlannerContext context;
  private final OutputMap map;
  private final Map<Protocol, PlannerProtocol> protocols = new EnumMap<>(Protocol.class);

  ProtocolSelector(PlannerContext context, PlannerProtocol.Factory factory) {
    this.context = context;
    this.map = context.query().outputMap();
    for (Protocol protocol : Protocol.values()) {
      protocols.put(protocol, factory.create(protocol, context));
    }
  }

  PlannerProtocol of(Protocol protocol) {
    return Objects.requireNonNull(protocols.get(protocol));
  }

  Protocol askedBy(Policy policy) {
    return PolicyCheck.protocolOf(map, policy).orElse(Protocol.DEFAULT);
  }

  /** Whether a policy allows the query under the protocol that it asks for. */
  Checked<Demands> screen(Policy policy) {
    Protocol protocol = askedBy(policy);
    Checked<Demands> demands = PolicyCheck.of(map, context.service(), protocol, policy);
    return demands.isRefused()
        ? demands
        : of(protocol)
            .checkParties(policy, demands.value())
            .map(Checked::<Demands>refuse)
            .orElse(demands);
  }

  /** Needs no third party, and so is always on offer. */
  ProtocolChoice defaultChoice() {
    Protocol protocol = askedBy(Policy.ALL_PRIVATE);
    return of(protocol).choicesFor(List.of()).iterator().next();
  }

  /**
   * The choice whose roster has the most owners, and on a tie the protocol that is declared first.
   * If none has a roster, it is the most popular one, whose owners are told that they are too few.
   *
   * @param pick makes a roster of the streams that accept a choice
   */
  ProtocolChoice choose(
      List<Candidate> candidates,
      BiFunction<ProtocolChoice, List<Candidate>, List<Candidate>> pick) {
    ProtocolChoice best = defaultChoice();
    Set<ProtocolChoice> others = new LinkedHashSet<>();
    protocols.values().forEach(protocol -> others.addAll(protocol.choicesFor(candidates)));
    others.remove(best);
    if (others.isEmpty()) {
      return best;
    }
    List<Candidate> bestWilling = accepting(best, candidates, refusal -> {});
    long bestRoster = ownersOf(pick.apply(best, bestWilling));
    for (ProtocolChoice choice : others) {
      List<Candidate> willing = accepting(choice, candidates, refusal -> {});
      List<Candidate> roster = pick.apply(choice, willing);
      boolean nobodyHasARoster = roster.isEmpty() && bestRoster == 0;
      if (nobodyHasARoster
          ? willing.size() > bestWilling.size()
          : (ownersOf(roster) > bestRoster && choice.canRun(roster))) {
        best = choice;
        bestWilling = willing;
        bestRoster = ownersOf(roster);
      }
    }
    return best;
  }

  static List<Candidate> accepting(
      ProtocolChoice choice, List<Candidate> candidates, Consumer<Refusal> leaveOut) {
    List<Candidate> fitting = new ArrayList<>();
    for (Candidate each : candidates) {
      choice.refusalOf(each).ifPresentOrElse(leaveOut, () -> fitting.add(each));
    }
    return fitting;
  }

  private static long ownersOf(List<Candidate> roster) {
    return roster.stream().map(Candidate::owner).distinct().count();
  }
}
