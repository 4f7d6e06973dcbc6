package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.Repair;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;
import io.zeph.shared.internal.wire.Since;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is stored of a {@link GroupRun}.
 *
 * @param generations oldest first
 * @param pausedFrom no window opens from this time on
 * @param dormant for each generation, how many dormant windows it has
 * @param lastReleased the end of the latest window with a released row, or 0
 * @param caughtUp whether the policy manager has been told that no past window is left
 * @param repair null unless the run is of a repair's one plan
 */
@Changed(in = 2, was = RunState.RunStateV1.class)
record RunState(
    String route,
    List<Bytes> generations,
    long nextStart,
    long pausedFrom,
    Stage stage,
    List<Integer> dormant,
    long lastReleased,
    boolean caughtUp,
    @Nullable Repair repair) {
  enum Stage {
    RUNNING,
    /** The last window has its row, and the policy manager has been told. */
    FINISHED,
    /** The query was terminated, and only windows with a fixed set go on. */
    STOPPED,
    /** No plan will follow, and only dormant windows go on. */
    @Since(2)
    RECOVERING
  }

  record RunStateV1(
      String route, List<Bytes> generations, long nextStart, long pausedFrom, Stage stage)
      implements Frozen<RunState> {
    @Override
    public RunState upgrade() {
      List<Integer> none = Collections.nCopies(generations.size(), 0);
      return new RunState(route, generations, nextStart, pausedFrom, stage, none, 0, false, null);
    }
  }

  static RunState empty(String route, @Nullable Repair repair) {
    return new RunState(
        route, List.of(), 0, Machine.NEVER, Stage.RUNNING, List.of(), 0, repair != null, repair);
  }
}
