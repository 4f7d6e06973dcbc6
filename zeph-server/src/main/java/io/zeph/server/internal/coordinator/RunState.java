package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.Repair;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;
import io.zeph.shared.internal.wire.Since;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is stored of a {@link GroupRun}.
 *
 * @param generations oldest first
 * @param pausedFrom no window opens from this time on
 * @param lastReleased the end of the latest window with a released row, or 0
 * @param caughtUp whether the policy manager has been told that no past window is left
 * @param repair null unless the run is of a repair's one plan
 */
@Changed(in = 2, was = RunState.RunStateV1.class)
record RunState(
    String route,
    List<Generations.Use> generations,
    long nextStart,
    long pausedFrom,
    Stage stage,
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
      List<Generations.Use> uses = generations.stream().map(Generations.Use::of).toList();
      return new RunState(route, uses, nextStart, pausedFrom, stage, 0, false, null);
    }
  }

  static RunState empty(String route, @Nullable Repair repair) {
    return new RunState(
        route, List.of(), 0, Machine.NEVER, Stage.RUNNING, 0, repair != null, repair);
  }
}
