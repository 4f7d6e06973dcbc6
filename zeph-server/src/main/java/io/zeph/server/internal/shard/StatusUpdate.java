package io.zeph.server.internal.shard;

import java.util.ArrayList;
import java.util.List;

/**
 * The streams that have become complete or excluded in one window since the shard last told the
 * coordinator.
 */
public final class StatusUpdate {
  public final List<Integer> complete = new ArrayList<>();

  /** Those of the complete ones that can give holder bits. */
  public final List<Integer> proving = new ArrayList<>();

  public final List<Integer> excluded = new ArrayList<>();

  /** Those of the excluded that lack only a budget. */
  public final List<Integer> outOfBudget = new ArrayList<>();

  /** Those of the excluded that have said that they had no readings. */
  public final List<Integer> idle = new ArrayList<>();

  /** Streams that have sent all they should, and wait for something of their controller's. */
  public final List<Integer> postponed = new ArrayList<>();

  /** Whether something waits for {@link ShardProtocol#flush}. */
  boolean gathered;

  public int work;

  boolean hasNews() {
    return !complete.isEmpty() || !excluded.isEmpty() || !postponed.isEmpty();
  }

  /** For one without news, whose other lists are then empty too. */
  void clear() {
    gathered = false;
    work = 0;
  }
}
