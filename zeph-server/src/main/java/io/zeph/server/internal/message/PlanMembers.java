package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Chunks;
import io.zeph.shared.internal.wire.Frozen;
import io.zeph.shared.internal.wire.WireName;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A chunk of a roster, or of its difference from an earlier one. All of a plan's chunks come before
 * its {@link Generation}.
 *
 * @param chunks how many there are, or 0 if 0.1.0 wrote them
 * @param base the plan whose roster they change, or empty
 * @param exits the seats that become vacant
 * @param entries what the parties are told of each member. Only a coordinator gets them.
 */
@Changed(in = 2, was = PlanMembers.PlanMembersV1.class)
@WireName("Seats")
public record PlanMembers(
    Bytes plan,
    int chunk,
    @WireName("seats") List<PlanMember> members,
    int chunks,
    Bytes base,
    List<Integer> exits,
    List<RosterEntry> entries)
    implements ToShard, ToCoordinator {
  private static final int BYTES_PER_CHUNK = 500_000;
  private static final int EXITS_PER_CHUNK = 50_000;

  /** No less than a member takes beside its names. */
  private static final int MEMBER_BYTES = 300;

  record PlanMembersV1(Bytes plan, int chunk, List<PlanMember> seats)
      implements Frozen<PlanMembers> {
    @Override
    public PlanMembers upgrade() {
      return new PlanMembers(plan, chunk, seats, 0, Bytes.EMPTY, List.of(), List.of());
    }
  }

  /** At least one chunk. Takes an entry for each member, or none. */
  public static List<PlanMembers> chunks(
      Bytes plan,
      Bytes base,
      List<PlanMember> joins,
      List<RosterEntry> entries,
      List<Integer> exits) {
    List<List<Integer>> joining =
        Chunks.bySize(
            IntStream.range(0, joins.size()).boxed().toList(),
            at ->
                MEMBER_BYTES
                    + 3 * (joins.get(at).stream().length() + joins.get(at).owner().length())
                    + (entries.isEmpty() ? 0 : entries.get(at).size()),
            BYTES_PER_CHUNK);
    List<List<Integer>> leaving = Chunks.of(exits, EXITS_PER_CHUNK);
    int count = Math.max(1, Math.max(joining.size(), leaving.size()));
    List<PlanMembers> chunks = new ArrayList<>();
    for (int chunk = 0; chunk < count; chunk++) {
      List<Integer> own = chunk < joining.size() ? joining.get(chunk) : List.of();
      chunks.add(
          new PlanMembers(
              plan,
              chunk,
              own.stream().map(joins::get).toList(),
              count,
              base,
              chunk < leaving.size() ? leaving.get(chunk) : List.of(),
              entries.isEmpty() ? entries : own.stream().map(entries::get).toList()));
    }
    return chunks;
  }

  public PlanMembers withoutEntries() {
    return new PlanMembers(plan, chunk, members, chunks, base, exits, List.of());
  }
}
