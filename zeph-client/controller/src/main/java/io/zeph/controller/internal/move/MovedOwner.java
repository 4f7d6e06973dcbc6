package io.zeph.controller.internal.move;

import io.zeph.controller.internal.budget.Spending;
import io.zeph.controller.internal.grant.HistoryRows;
import io.zeph.controller.internal.owner.StreamTransfer;
import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;

/**
 * All that passes from one ledger to the next. The owner's old seed stays behind, since the old
 * ledger's journal key may derive from it.
 *
 * @param certificate the old one, whose key signs this
 */
record MovedOwner(
    String deployment,
    Bytes certificate,
    long exportedAt,
    StreamTransfer.Streams streams,
    Spending spending,
    HistoryRows history,
    MovedAudit audit) {
  static final Format<MovedOwner> FORMAT = Format.of(FormatId.MOVED_OWNER, MovedOwner.class);
}
