package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.runtime.Key;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;

/**
 * A window of a plan in one shard.
 *
 * @param swept how many of the shard's members have been checked against stored records
 * @param closed whether the coordinator's barrier has been read
 * @param attempt how often the window has been run under this plan before
 */
@Changed(in = 2, was = OpenWindow.OpenWindowV1.class)
public record OpenWindow(
    Bytes plan, Window window, boolean past, int swept, boolean closed, int attempt) {
  record OpenWindowV1(Bytes plan, Window window, boolean past, int swept, boolean closed)
      implements Frozen<OpenWindow> {
    @Override
    public OpenWindow upgrade() {
      return new OpenWindow(plan, window, past, swept, closed, 0);
    }
  }

  public Key key() {
    return Key.of(plan).and(window.start());
  }

  OpenWindow sweptTo(int members) {
    return new OpenWindow(plan, window, past, members, closed, attempt);
  }

  OpenWindow close() {
    return new OpenWindow(plan, window, past, swept, true, attempt);
  }
}
