package io.zeph.party.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.roster.Seats;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A signed plan whose roster is still arriving, or is being checked. */
final class PendingPlan<P> {

  /** The service sends a roster without a pause, so after this long a piece must be lost. */
  private static final long STALLED_MILLIS = 60_000;

  final Bytes id;
  final Plan plan;

  /** Whether it collects the difference from its parent, and not the whole roster. */
  boolean byDifference;

  /** The parent's roster and what the holder made of it, once that has been checked. */
  @Nullable Base<P> base;

  /** Null until all pieces are there. */
  @Nullable CompletableFuture<PlanStore.Outcome<P>> check;

  private Queue<byte[]> chunks = new ArrayDeque<>();
  private int changes;
  private long lastChunkAt;

  record Base<P>(Seats<CheckedSeat> seats, P held) {}

  PendingPlan(Bytes id, Plan plan) {
    this.id = id;
    this.plan = plan;
  }

  /** Each partition carries its own copy of the pieces, so all but the next one are passed over. */
  boolean awaits(Broadcast.RosterChunk chunk) {
    return !hasAllChunks()
        && chunk.difference() == byDifference
        && chunk.first() == changes
        && chunk.changes() > 0;
  }

  void add(Broadcast.RosterChunk chunk, byte[] received, long now) {
    chunks.add(received);
    changes += chunk.changes();
    lastChunkAt = now;
  }

  boolean hasAllChunks() {
    return changes
        >= (byDifference ? Objects.requireNonNull(plan.lineage()).changes() : plan.rosterSize());
  }

  boolean canBeChecked() {
    return check == null && hasAllChunks() && (!byDifference || base != null);
  }

  boolean lacksChunks(long now) {
    return !hasAllChunks() && (changes == 0 || Math.abs(now - lastChunkAt) > STALLED_MILLIS);
  }

  /** Hands the pieces over, so that each can be dropped once it is read. */
  Queue<byte[]> takeChunks() {
    Queue<byte[]> taken = chunks;
    chunks = new ArrayDeque<>();
    return taken;
  }

  /** Starts again, and waits for the whole roster. */
  void reset() {
    byDifference = false;
    base = null;
    check = null;
    chunks = new ArrayDeque<>();
    changes = 0;
  }
}
