package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import java.util.List;

/** A chunk of a roster. All of a plan's chunks come before its {@link Generation}. */
public record Seats(Bytes plan, int chunk, List<Seat> seats) implements ToShard, ToCoordinator {}
