package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.runtime.Chunks;
import io.zeph.shared.internal.wire.WireName;
import java.util.ArrayList;
import java.util.List;

/** A chunk of a roster. All of a plan's chunks come before its {@link Generation}. */
@WireName("Seats")
public record PlanMembers(Bytes plan, int chunk, @WireName("seats") List<PlanMember> members)
    implements ToShard, ToCoordinator {
  private static final int MEMBERS_PER_CHUNK = 1000;

  public static List<PlanMembers> chunks(Generation generation, List<PlanMember> members) {
    List<PlanMembers> chunks = new ArrayList<>();
    Chunks.of(members, MEMBERS_PER_CHUNK)
        .forEach(chunk -> chunks.add(new PlanMembers(generation.id(), chunks.size(), chunk)));
    return chunks;
  }
}
