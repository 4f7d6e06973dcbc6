package io.zeph.controller.internal.round;

import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.plan.Window;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** A request whose seals are good, and whose window has no set yet. */
final class Claim {
  enum Status {
    /** Neither stored nor answered so far. */
    NEW,
    /** It passes the ledger, but not together with what others have reserved. */
    DEFERRED,
    RESERVED
  }

  static final Comparator<Claim> IN_WINDOW_ORDER =
      Comparator.comparingLong(claim -> claim.window().start());

  final LocalMember seat;
  final Request request;
  final long since;
  Status status;

  /** What it holds against other claims; null unless it is reserved. */
  @Nullable ReleaseTerms held;

  Precomputations.@Nullable HeadStart headStart;

  Claim(LocalMember seat, Request request, long since, Status status) {
    this.seat = seat;
    this.request = request;
    this.since = since;
    this.status = status;
  }

  Window window() {
    return request.window();
  }
}
