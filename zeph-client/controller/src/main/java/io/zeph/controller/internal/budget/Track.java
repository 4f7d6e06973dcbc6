package io.zeph.controller.internal.budget;

import io.zeph.shared.internal.plan.Window;
import java.util.Collection;

/** Windows that one stream has released for one purpose. */
public interface Track {
  String stream();

  ReleasePurpose purpose();

  /** The number of the purpose in this ledger. */
  long purposeId();

  /** In the order of time. */
  Collection<ReleaseRun> runs();

  boolean overlaps(Window window);

  /** How many of its windows overlap a period. */
  long windowsIn(Window period);
}
