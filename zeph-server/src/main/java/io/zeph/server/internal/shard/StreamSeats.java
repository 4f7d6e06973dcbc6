package io.zeph.server.internal.shard;

import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.StreamMaps;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the plans that have a stream. The generations of a group share its entry for a seat, so a
 * new one costs only what it has changed.
 */
final class StreamSeats {

  /**
   * @param generations all of the group's, oldest first, of which some have the stream in the seat
   */
  record Listing(List<ShardWindows> generations, int seat) {}

  private final Map<String, List<ShardWindows>> groups = new HashMap<>();
  private final StreamMaps.Column<List<Listing>> byStream;

  StreamSeats(StreamMaps maps) {
    byStream = maps.newMap();
  }

  List<Listing> of(String stream) {
    return Objects.requireNonNullElse(byStream.get(stream), List.of());
  }

  @Nullable PlanMember memberOf(LivePlan plan, String stream) {
    for (Listing listing : of(stream)) {
      PlanMember member = at(plan, listing.seat(), stream);
      if (member != null) {
        return member;
      }
    }
    return null;
  }

  /** The member in a seat, if that is of a stream. */
  static @Nullable PlanMember at(LivePlan plan, int seat, String stream) {
    PlanMember member = plan.members().find(seat);
    return member != null && member.stream().equals(stream) ? member : null;
  }

  void add(ShardWindows windows) {
    LivePlan plan = windows.plan();
    List<ShardWindows> generations =
        groups.computeIfAbsent(groupOf(plan), unused -> new ArrayList<>(1));
    for (PlanMember member : differing(plan, generations)) {
      if (of(member.stream()).stream().noneMatch(listing -> lists(listing, generations, member))) {
        byStream.put(
            member.stream(),
            List.copyOf(
                Stream.concat(
                        of(member.stream()).stream(),
                        Stream.of(new Listing(generations, member.index())))
                    .toList()));
      }
    }
    generations.add(windows);
    generations.sort(Comparator.comparingLong(each -> each.plan().plan().generation()));
  }

  void remove(ShardWindows windows) {
    LivePlan plan = windows.plan();
    List<ShardWindows> generations = Objects.requireNonNull(groups.get(groupOf(plan)));
    generations.remove(windows);
    for (PlanMember member : differing(plan, generations)) {
      if (generations.stream()
          .allMatch(other -> at(other.plan(), member.index(), member.stream()) == null)) {
        List<Listing> rest =
            of(member.stream()).stream()
                .filter(listing -> !lists(listing, generations, member))
                .toList();
        if (rest.isEmpty()) {
          byStream.remove(member.stream());
        } else {
          byStream.put(member.stream(), List.copyOf(rest));
        }
      }
    }
    if (generations.isEmpty()) {
      groups.remove(groupOf(plan));
    }
  }

  /** A plan's members, but for those that the nearest other generation has too. */
  private static Collection<PlanMember> differing(LivePlan plan, List<ShardWindows> others) {
    return plan.membersBeyond(others.stream().map(ShardWindows::plan).toList());
  }

  @SuppressWarnings("ReferenceEquality") // Each group has one list.
  private static boolean lists(Listing listing, List<ShardWindows> generations, PlanMember member) {
    return listing.generations() == generations && listing.seat() == member.index();
  }

  /** A repair is a group of its own, with other seats. */
  private static String groupOf(LivePlan plan) {
    return plan.plan().isRepair() ? plan.id().hex() : plan.route();
  }
}
