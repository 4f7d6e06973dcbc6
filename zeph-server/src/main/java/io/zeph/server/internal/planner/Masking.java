package io.zeph.server.internal.planner;

import io.zeph.crypto.internal.identity.Identity;
import io.zeph.server.internal.sql.BoundQuery;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.policy.Protocol;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * Which streams can take part under each protocol. A group has one: the owners choose, not the
 * query.
 */
final class Masking {
  private final BoundQuery query;
  private final OutputMap map;
  private final List<Identity> available;
  private final List<String> names;

  Masking(BoundQuery query, List<Identity> trustees) {
    this.query = query;
    this.map = query.outputMap();
    this.available = trustees;
    this.names = trustees.stream().map(Identity::name).toList();
  }

  /** Whether a policy allows the query under the protocol that it asks for. */
  Checked<Demands> screen(Policy policy, String service) {
    Protocol protocol = PolicyCheck.protocolOf(map, policy).orElse(Protocol.PAIRWISE);
    Checked<Demands> demands = PolicyCheck.of(map, service, protocol, policy);
    return demands.isRefused()
        ? demands
        : ofParties(protocol, policy, demands.value())
            .map(Checked::<Demands>refuse)
            .orElse(demands);
  }

  /**
   * The protocol with the larger roster, and on a tie the one without a third party. If neither has
   * any, the owners of the more popular one are told that they are too few.
   */
  Protocol choose(List<Candidate> candidates, UnaryOperator<List<Candidate>> pick) {
    if (available.isEmpty()
        || candidates.stream().noneMatch(each -> asksFor(each, Protocol.TRUSTEES))) {
      return Protocol.PAIRWISE;
    }
    List<Candidate> willing = under(Protocol.TRUSTEES, candidates, refusal -> {});
    List<Candidate> others = under(Protocol.PAIRWISE, candidates, refusal -> {});
    List<Candidate> with = pick.apply(willing);
    List<Candidate> without = pick.apply(others);
    boolean better =
        (with.isEmpty() && without.isEmpty())
            ? willing.size() > others.size()
            : (with.size() > without.size() && !trusteesOf(with).isEmpty());
    return better ? Protocol.TRUSTEES : Protocol.PAIRWISE;
  }

  List<Candidate> under(Protocol protocol, List<Candidate> candidates, Consumer<Refusal> leaveOut) {
    List<Candidate> fitting = new ArrayList<>();
    for (Candidate each : candidates) {
      Optional<Refusal> refusal =
          each.demands().hidden() && !asksFor(each, protocol)
              ? Optional.of(Refusal.WRONG_PROTOCOL)
              : ofParties(protocol, each.listing().policy(), each.demands());
      refusal.ifPresentOrElse(leaveOut, () -> fitting.add(each));
    }
    return fitting;
  }

  /** Those whom some owner trusts. Any other would only add noise, and a way to be late. */
  List<Identity> trusteesOf(List<Candidate> roster) {
    Set<String> trusted = new HashSet<>();
    roster.forEach(each -> trusted.addAll(each.listing().policy().trustees()));
    return available.stream().filter(trustee -> trusted.contains(trustee.name())).toList();
  }

  private boolean asksFor(Candidate candidate, Protocol protocol) {
    return PolicyCheck.protocolOf(map, candidate.listing().policy()).equals(Optional.of(protocol));
  }

  private Optional<Refusal> ofParties(Protocol protocol, Policy policy, Demands demands) {
    return PolicyCheck.ofParties(
        policy, demands, protocol == Protocol.TRUSTEES ? names : null, query.recipient());
  }
}
