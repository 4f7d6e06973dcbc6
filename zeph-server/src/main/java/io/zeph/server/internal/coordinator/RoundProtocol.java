package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.NoiseShares;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.Withheld;
import io.zeph.shared.internal.plan.Refusal;
import java.time.Duration;
import java.util.Optional;

/**
 * What a protocol does in one window. {@link Round} keeps the phases and decides who is in the set.
 */
public interface RoundProtocol {
  /** Whether a controller's plain yes puts its stream into the set. */
  boolean joinsOnReady();

  /** The last moment to exclude members from the set. */
  default void beforeFix() {}

  /** A controller has refused before the set is fixed. */
  default void onRefusal(Refusal refusal) {}

  /** Why the window has no set, if the protocol knows more than the members' flags say. */
  default Optional<Withheld> shortfall() {
    return Optional.empty();
  }

  /** Who must answer a set. It changes nothing, since the set may yet be too small. */
  AwaitedAnswers answersFor(WindowSet set);

  /** The set is fixed: shows it to those who must answer it, and returns its hash. */
  Bytes announce(WindowSet set);

  /** Reads its stored state after a restart, for a window whose set is fixed. */
  default void restore() {}

  /** Adds a shard's part of the set's total, which comes once from each shard. */
  void addShardTotal(ToCoordinator.ShardTotal total);

  NoiseShares noise(WindowSet set);

  /** How long a fixed set waits for its answers. */
  Duration answerTimeout();

  /** That time has run out. Returns why the window is withheld. */
  Withheld onAnswerTimeout();

  /** Asks again for the answers that a fixed set lacks, since a message may have been lost. */
  void remind();

  /** The window leaves memory, and may come back. If it has no set, nothing must stay reserved. */
  void onDormant();

  /** The window ends without a set, so whoever was asked about it must be released. */
  void onAbandon();

  /** The round has ended for good, in whatever way. */
  void delete();
}
