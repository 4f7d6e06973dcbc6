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
import io.zeph.shared.internal.roster.RosterOwners;
import io.zeph.shared.internal.roster.Seats;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A plan in memory, with the part of its roster that a role knows: a shard's own streams, or all
 * for a coordinator.
 */
public final class LivePlan {
  private record Summary(
      Map<Bytes, PlanMember> firstMembers,
      Set<Integer> shards,
      BitSet counted,
      RosterOwners owners,
      int ownerCount) {}

  private final ServiceContext service;
  private final Generation generation;
  private final Seats<PlanMember> members;
  private final Map<Bytes, MacKey> channels = new HashMap<>();

  private final BoundQuery query;
  private final Map<Bytes, Identity> thirdParties = new LinkedHashMap<>();
  private @Nullable RoundBits roundBits;

  /** Null until a coordinator needs it, since it takes a pass over the roster. */
  private @Nullable Summary summary;

  LivePlan(ServiceContext service, Generation generation, Seats<PlanMember> members) {
    this.service = service;
    this.generation = generation;
    this.members = members;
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

  public Seats<PlanMember> members() {
    return members;
  }

  /** How many distinct owners those members have. */
  public int owners() {
    return summary().ownerCount();
  }

  public RosterOwners seatOwners() {
    return summary().owners();
  }

  /** Those of some members that count towards the floor. */
  public BitSet countedAmong(BitSet chosen) {
    BitSet counted = (BitSet) chosen.clone();
    counted.and(summary().counted());
    return counted;
  }

  public int ownersAmong(IntStream chosen) {
    return seatOwners().count(chosen.collect(BitSet::new, BitSet::set, BitSet::or));
  }

  /** Whether distinct owners among some members meet the floor and the query's lower bound. */
  public boolean hasEnough(IntPredicate chosen) {
    BitSet all = new BitSet();
    for (PlanMember member : members) {
      if (chosen.test(member.index())) {
        all.set(member.index());
      }
    }
    return hasEnough(all);
  }

  /** The same for seats that are all occupied. */
  public boolean hasEnough(BitSet chosen) {
    return seatOwners().count(countedAmong(chosen)) >= plan().floor()
        && seatOwners().count(chosen) >= Math.max(1, query.lowerBound());
  }

  /** Its members, but for those that the nearest of its group's other plans has too. */
  public Collection<PlanMember> membersBeyond(List<LivePlan> others) {
    return others.stream()
        .min(
            Comparator.comparingLong(
                other -> Math.abs(other.plan().generation() - plan().generation())))
        .<Collection<PlanMember>>map(nearest -> members.without(nearest.members))
        .orElse(members);
  }

  /** The member in a seat, which this machine must know. */
  public PlanMember member(int index) {
    return members.get(index);
  }

  /** The member that stands for a party. */
  public Optional<PlanMember> firstMemberOf(Bytes party) {
    return Optional.ofNullable(summary().firstMembers().get(party));
  }

  public Set<Bytes> parties() {
    return summary().firstMembers().keySet();
  }

  public Set<Integer> shards() {
    return summary().shards();
  }

  /** The key that this plan's messages to and from a member's party are tagged with. */
  public MacKey channel(PlanMember member) {
    return channel(member.party(), member.keys());
  }

  /**
   * Whether a party of the plan has tagged a message, and the roster names it for all these
   * members.
   */
  public boolean isFromPartyOf(Bytes party, List<Integer> seats, Predicate<MacKey> hasTag) {
    return firstMemberOf(party).filter(first -> hasTag.test(channel(first))).isPresent()
        && seats.stream().allMatch(seat -> member(seat).party().equals(party));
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

  private Summary summary() {
    if (summary == null) {
      Map<Bytes, PlanMember> first = new LinkedHashMap<>();
      int[] ownerHashes = new int[members.capacity()];
      Set<Integer> shards = new TreeSet<>();
      BitSet all = new BitSet();
      BitSet counted = new BitSet();
      for (PlanMember member : members) {
        first.putIfAbsent(member.party(), member);
        ownerHashes[member.index()] = member.owner().hashCode();
        all.set(member.index());
        counted.set(member.index(), member.counted());
        if (shards.size() < service.partitions().records()) {
          shards.add(service.partitions().ofStream(member.stream()));
        }
      }
      RosterOwners owners =
          new RosterOwners(ownerHashes, seat -> all.get(seat) ? members.get(seat).owner() : null);
      summary = new Summary(first, shards, counted, owners, owners.count(all));
    }
    return summary;
  }

  private MacKey channel(Bytes party, PublicKeys keys) {
    return channels.computeIfAbsent(
        party, unused -> MacKey.of(Channel.key(service.agreement(keys), id(), party)));
  }
}
