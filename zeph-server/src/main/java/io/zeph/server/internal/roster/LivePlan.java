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
import io.zeph.shared.internal.schema.Protocol;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A generation in memory, with the seats that one machine knows: a shard's own, or all. */
public final class LivePlan {
  private final ServiceContext service;
  private final Generation generation;
  private final List<PlanMember> seats;
  private final int[] indexes;
  private final int chunks;
  private final Map<Bytes, PlanMember> firstSeats = new HashMap<>();
  private final Map<Bytes, MacKey> channels = new HashMap<>();
  private final Set<Integer> shards = new TreeSet<>();
  private final Set<Integer> requestPartitions = new TreeSet<>();
  private final BoundQuery query;
  private final Map<Bytes, Identity> trustees = new LinkedHashMap<>();
  private @Nullable RoundBits roundBits;

  LivePlan(ServiceContext service, Generation generation, List<PlanMember> seats, int chunks) {
    this.service = service;
    this.generation = generation;
    this.seats = List.copyOf(seats);
    this.indexes = seats.stream().mapToInt(PlanMember::index).toArray();
    this.chunks = chunks;
    this.query = service.queries().bind(generation.source());
    if (!query.disclosure().equals(generation.plan().disclosure())) {
      throw new IllegalStateException(
          "query " + generation.plan().query() + " no longer binds to its stored plan");
    }
    Committee panel = generation.plan().setup().thirdParties().orElse(null);
    if (panel != null) {
      panel.claimedTrustees().forEach(each -> trustees.put(each.keys().id(), each));
    }
    for (PlanMember seat : seats) {
      firstSeats.putIfAbsent(seat.controller(), seat);
      shards.add(service.partitions().ofStream(seat.stream()));
      if (!isTwoServer()) {
        requestPartitions.add(service.partitions().ofController(seat.controller()));
      }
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
  public List<PlanMember> seats() {
    return seats;
  }

  /** The seat with an index on the whole roster, which this machine must know. */
  public PlanMember seat(int index) {
    return seats.get(Arrays.binarySearch(indexes, index));
  }

  /** The seat that stands for a controller. */
  public Optional<PlanMember> firstSeatOf(Bytes controller) {
    return Optional.ofNullable(firstSeats.get(controller));
  }

  public Set<Integer> shards() {
    return shards;
  }

  public Set<Integer> requestPartitions() {
    return requestPartitions;
  }

  /** The key that this plan's messages to and from a seat's controller are tagged with. */
  public MacKey channel(PlanMember seat) {
    return channel(seat.controller(), seat.keys());
  }

  public boolean isTwoServer() {
    return generation.plan().protocol() == Protocol.TWO_SERVER;
  }

  /** Under two-server too, whose light server is one. */
  public boolean hasTrustees() {
    return plan().setup().thirdParties().isPresent();
  }

  /** In the panel's order. */
  public List<Bytes> trusteeIds() {
    return List.copyOf(trustees.keySet());
  }

  public List<String> trusteeNames() {
    return trustees.values().stream().map(Identity::name).toList();
  }

  /** The key that a trustee's answers are tagged with, if the plan has that trustee. */
  public Optional<MacKey> trusteeChannel(Bytes trustee) {
    return Optional.ofNullable(trustees.get(trustee)).map(found -> channel(trustee, found.keys()));
  }

  int chunks() {
    return chunks;
  }

  private MacKey channel(Bytes party, PublicKeys keys) {
    return channels.computeIfAbsent(
        party, unused -> MacKey.of(Channel.key(service.agreement(keys), id(), party)));
  }
}
