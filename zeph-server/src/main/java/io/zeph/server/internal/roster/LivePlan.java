package io.zeph.server.internal.roster;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.message.Generation;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.report.RoundBits;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A plan in memory, with the part of its roster that a role knows: a shard's own streams, or all
 * for a coordinator.
 */
public final class LivePlan {
  private final ServiceContext service;
  private final Generation generation;
  private final List<PlanMember> members;
  private final int[] indexes;
  private final int chunks;
  private final Map<Bytes, PlanMember> firstMembers = new HashMap<>();
  private final Map<Bytes, MacKey> channels = new HashMap<>();
  private final Set<Integer> shards = new TreeSet<>();
  private final BoundQuery query;
  private final Map<Bytes, Identity> thirdParties = new LinkedHashMap<>();
  private @Nullable RoundBits roundBits;
  private int owners;

  LivePlan(ServiceContext service, Generation generation, List<PlanMember> members, int chunks) {
    this.service = service;
    this.generation = generation;
    this.members = List.copyOf(members);
    this.indexes = members.stream().mapToInt(PlanMember::index).toArray();
    this.chunks = chunks;
    this.query = service.queries().bind(generation.source());
    if (!query.disclosure().equals(generation.plan().disclosure())) {
      throw new IllegalStateException(
          "query " + generation.plan().query() + " no longer binds to its stored plan");
    }
    generation
        .plan()
        .setup()
        .thirdParties()
        .map(Committee::claimedTrustees)
        .orElse(List.of())
        .forEach(each -> thirdParties.put(each.keys().id(), each));
    for (PlanMember member : members) {
      firstMembers.putIfAbsent(member.controller(), member);
      shards.add(service.partitions().ofStream(member.stream()));
    }
  }

  public Generation generation() {
    return generation;
  }

  public Bytes id() {
    return generation.id();
  }

  public Plan plan() {
    return generation.plan();
  }

  public String route() {
    return plan().route();
  }

  public Disclosure disclosure() {
    return plan().disclosure();
  }

  public BoundQuery query() {
    return query;
  }

  /** What opens from the streams' ciphertexts: the query's rows, and the counts of its cells. */
  public OutputMap opened() {
    return plan().cells() == null ? query.outputMap() : query.projection().cells().counted();
  }

  /** Of a two-server plan only. */
  public RoundBits roundBits() {
    if (roundBits == null) {
      roundBits =
          plan().cells() == null ? RoundBits.NONE : RoundBits.of(query.projection().cells());
    }
    return roundBits;
  }

  /** In the order of their indexes. */
  public List<PlanMember> members() {
    return members;
  }

  /** How many distinct owners those members have. */
  public int owners() {
    if (owners == 0) {
      owners = ownersAmong(Arrays.stream(indexes));
    }
    return owners;
  }

  public int ownersAmong(IntStream chosen) {
    return (int) chosen.mapToObj(index -> member(index).owner()).distinct().count();
  }

  /** Whether distinct owners among some members meet the floor and the query's lower bound. */
  public boolean hasEnough(IntPredicate chosen) {
    Set<String> all = new HashSet<>();
    Set<String> counted = new HashSet<>();
    for (PlanMember member : members) {
      if (chosen.test(member.index())) {
        all.add(member.owner());
        if (member.counted()) {
          counted.add(member.owner());
        }
      }
    }
    return counted.size() >= plan().floor() && all.size() >= Math.max(1, query.lowerBound());
  }

  /** The member with an index on the whole roster, which this machine must know. */
  public PlanMember member(int index) {
    return members.get(Arrays.binarySearch(indexes, index));
  }

  /** The member that stands for a controller. */
  public Optional<PlanMember> firstMemberOf(Bytes controller) {
    return Optional.ofNullable(firstMembers.get(controller));
  }

  public Set<Integer> shards() {
    return shards;
  }

  /** The key that this plan's messages to and from a member's controller are tagged with. */
  public MacKey channel(PlanMember member) {
    return channel(member.controller(), member.keys());
  }

  /** The trustees or the light server, in the plan's order. */
  public List<Bytes> thirdPartyIds() {
    return List.copyOf(thirdParties.keySet());
  }

  public List<String> thirdPartyNames() {
    return thirdParties.values().stream().map(Identity::name).toList();
  }

  /** The key that a third party's answers are tagged with, if the plan has that party. */
  public Optional<MacKey> thirdPartyChannel(Bytes party) {
    return Optional.ofNullable(thirdParties.get(party)).map(found -> channel(party, found.keys()));
  }

  int chunks() {
    return chunks;
  }

  private MacKey channel(Bytes party, PublicKeys keys) {
    return channels.computeIfAbsent(
        party, unused -> MacKey.of(Channel.key(service.agreement(keys), id(), party)));
  }
}
