package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.runtime.Key;
import io.zeph.shared.internal.plan.Window;

/**
 * A window of a plan in one shard.
 *
 * @param swept how many of the shard's members have been checked against stored records
 * @param closed whether the coordinator's barrier has been read
 */
public record OpenWindow(Bytes plan, Window window, boolean past, int swept, boolean closed) {
  public Key key() {
    return Key.of(plan).and(window.start());
  }

  OpenWindow sweptTo(int members) {
    return new OpenWindow(plan, window, past, members, closed);
  }

  OpenWindow close() {
    return new OpenWindow(plan, window, past, swept, true);
  }
}
