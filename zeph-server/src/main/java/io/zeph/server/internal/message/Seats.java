package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.runtime.Chunks;
import java.util.ArrayList;
import java.util.List;

/** A chunk of a roster. All of a plan's chunks come before its {@link Generation}. */
public record Seats(Bytes plan, int chunk, List<Seat> seats) implements ToShard, ToCoordinator {
  private static final int SEATS_PER_CHUNK = 1000;

  public static List<Seats> chunks(Generation generation, List<Seat> seats) {
    List<Seats> chunks = new ArrayList<>();
    Chunks.of(seats, SEATS_PER_CHUNK)
        .forEach(chunk -> chunks.add(new Seats(generation.id(), chunks.size(), chunk)));
    return chunks;
  }
}
