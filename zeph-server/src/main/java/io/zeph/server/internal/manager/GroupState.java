package io.zeph.server.internal.manager;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;

/**
 * What the policy manager knows of one group of a running query.
 *
 * @param digest of the latest plan; empty if the group needs a new one whatever it would say
 * @param active false while the group has no streams, and so no rows
 * @param regroupsAt the past window with which a change of metadata ends the latest plan, or never.
 *     The next plan is made when this one has finished, so that plans do not pile up.
 * @param firstFrom where the group's first plan began, or never
 * @param caughtUp whether its coordinator has reached the present
 */
@Changed(in = 2, was = GroupState.GroupStateV1.class)
record GroupState(
    String query,
    String route,
    long generation,
    Bytes plan,
    Bytes digest,
    boolean active,
    boolean finished,
    long regroupsAt,
    long firstFrom,
    boolean caughtUp) {
  record GroupStateV1(
      String query,
      String route,
      long generation,
      Bytes plan,
      Bytes digest,
      boolean active,
      boolean finished)
      implements Frozen<GroupState> {
    @Override
    public GroupState upgrade() {
      return new GroupState(
          query,
          route,
          generation,
          plan,
          digest,
          active,
          finished,
          Machine.NEVER,
          Machine.NEVER,
          false);
    }
  }

  GroupState dropped(long resumesAt) {
    return with(Bytes.EMPTY, false, finished || resumesAt != Machine.NEVER, resumesAt, caughtUp);
  }

  GroupState lost() {
    return with(Bytes.EMPTY, active, finished, regroupsAt, caughtUp);
  }

  GroupState finish() {
    return with(digest, active, true, regroupsAt, caughtUp);
  }

  GroupState catchUp() {
    return with(digest, active, finished, regroupsAt, true);
  }

  /** Waits to be planned again from its start, as after a change of metadata. */
  GroupState unstarted() {
    return with(Bytes.EMPTY, false, true, firstFrom, false);
  }

  /** Whether it still has to be planned for past windows, and so not yet for coming ones. */
  boolean isBehind() {
    return regroupsAt != Machine.NEVER;
  }

  boolean isDone() {
    return finished && !isBehind();
  }

  boolean hasPastWindows() {
    return isBehind() || !(caughtUp || finished);
  }

  private GroupState with(
      Bytes digest, boolean active, boolean finished, long regroupsAt, boolean caughtUp) {
    return new GroupState(
        query, route, generation, plan, digest, active, finished, regroupsAt, firstFrom, caughtUp);
  }
}
