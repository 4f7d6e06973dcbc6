package io.zeph.server.internal.planner;

import io.zeph.crypto.internal.identity.Identity;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Protocol;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
   * A protocol, and under two-server its one light server and budgets. That server refuses a round
   * for all or for none, so one small budget would stop everybody else.
   */
  record Way(Protocol protocol, @Nullable Identity lightServer, Map<String, Budget> budgets) {
    static final Way PAIRWISE = new Way(Protocol.PAIRWISE, null, Map.of());
  }

  /**
   * The way whose roster has the most owners, and on a tie the one with fewer third parties. If
   * none has any, the owners of the most popular one are told that they are too few.
   */
  Way choose(List<Candidate> candidates, UnaryOperator<List<Candidate>> pick) {
    Set<Way> others = new LinkedHashSet<>();
    if (!available.isEmpty()
        && candidates.stream().anyMatch(each -> asksFor(each, Protocol.TRUSTEES))) {
      others.add(new Way(Protocol.TRUSTEES, null, Map.of()));
    }
    for (Candidate each : candidates) {
      Candidate.Reporter reporter = each.reporter();
      if (reporter != null) {
        others.add(new Way(Protocol.TWO_SERVER, reporter.lightServer(), each.demands().budgets()));
      }
    }
    Way best = Way.PAIRWISE;
    if (others.isEmpty()) {
      return best;
    }
    List<Candidate> bestWilling = under(best, candidates, refusal -> {});
    long bestRoster = ownersOf(pick.apply(bestWilling));
    for (Way way : others) {
      List<Candidate> willing = under(way, candidates, refusal -> {});
      List<Candidate> roster = pick.apply(willing);
      boolean nobodyHasARoster = roster.isEmpty() && bestRoster == 0;
      if (nobodyHasARoster
          ? willing.size() > bestWilling.size()
          : (ownersOf(roster) > bestRoster && !trusteesOf(way, roster).isEmpty())) {
        best = way;
        bestWilling = willing;
        bestRoster = ownersOf(roster);
      }
    }
    return best;
  }

  List<Candidate> under(Way way, List<Candidate> candidates, Consumer<Refusal> leaveOut) {
    List<Candidate> fitting = new ArrayList<>();
    for (Candidate each : candidates) {
      refusalUnder(way, each).ifPresentOrElse(leaveOut, () -> fitting.add(each));
    }
    return fitting;
  }

  /** Those whom some owner trusts. Any other would only add noise, and a way to be late. */
  List<Identity> trusteesOf(Way way, List<Candidate> roster) {
    if (way.protocol() != Protocol.TRUSTEES) {
      return Stream.ofNullable(roster.isEmpty() ? null : way.lightServer()).toList();
    }
    Set<String> trusted = new HashSet<>();
    roster.forEach(each -> trusted.addAll(each.listing().policy().trustees()));
    return available.stream().filter(trustee -> trusted.contains(trustee.name())).toList();
  }

  /** Only a device that sends reports can take part under two-server, however little it asks. */
  private Optional<Refusal> refusalUnder(Way way, Candidate candidate) {
    Protocol protocol = way.protocol();
    if ((candidate.demands().hidden() || protocol == Protocol.TWO_SERVER)
        && !asksFor(candidate, protocol)) {
      return Optional.of(Refusal.WRONG_PROTOCOL);
    }
    Candidate.Reporter reporter = candidate.reporter();
    if (reporter != null && !reporter.lightServer().equals(way.lightServer())) {
      return Optional.of(Refusal.NO_TRUSTED_TRUSTEE);
    }
    if (reporter != null
        && !way.budgets().entrySet().containsAll(candidate.demands().budgets().entrySet())) {
      return Optional.of(Refusal.OTHER_BUDGET);
    }
    return ofParties(protocol, candidate.listing().policy(), candidate.demands());
  }

  private static long ownersOf(List<Candidate> roster) {
    return roster.stream().map(Candidate::owner).distinct().count();
  }

  private boolean asksFor(Candidate candidate, Protocol protocol) {
    return PolicyCheck.protocolOf(map, candidate.listing().policy()).equals(Optional.of(protocol));
  }

  private Optional<Refusal> ofParties(Protocol protocol, Policy policy, Demands demands) {
    return PolicyCheck.ofParties(
        policy, demands, protocol == Protocol.PAIRWISE ? null : names, query.recipient());
  }
}
