package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Node;
import io.zeph.server.internal.message.Post;
import io.zeph.server.internal.message.Seat;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Counters;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Service;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.wire.Words;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/** Brings tallies up to date, and tells controllers and coordinators when one is final. */
final class Tallies {
  /** Long windows are added up in steps of about this many records, not all at their end. */
  private static final int FOLD_EVERY = 64;

  /** What has become final in one window since the last report. */
  static final class Findings {
    final List<Integer> complete = new ArrayList<>();
    final List<Integer> excluded = new ArrayList<>();
    int work;
  }

  private final Service service;
  private final Post post;
  private final Enrolments enrolments;
  private final RecordLog log;
  private final Table<Tally> table;

  Tallies(Service service, Post post, Enrolments enrolments, RecordLog log, Store state) {
    this.service = service;
    this.post = post;
    this.enrolments = enrolments;
    this.log = log;
    this.table = new Table<>(state, "tally", 't', Tally.class);
  }

  /** Takes note of a new record of the window, which is already in the log. */
  void onRecord(LivePlan plan, OpenWindow open, Seat seat, Node head, Findings findings) {
    Tally tally = table.get(key(open, seat)).orElse(Tally.EMPTY);
    if (tally.hasPassed(head)) {
      if (!tally.state().isFinal() || tally.state() == Tally.State.COMPLETE) {
        // The sum stays, in case the set was fixed before the coordinator hears of this.
        settle(plan, open, seat, tally.with(Tally.State.FORKED), findings);
      }
    } else if (isWorthFolding(tally, head, open.window().end() / plan.disclosure().tickMillis())) {
      fold(plan, open, seat, tally, findings);
    }
  }

  private static boolean isWorthFolding(Tally tally, Node head, long lastTick) {
    if (tally.state() == Tally.State.HOLE) {
      return head.position() <= tally.holeBefore();
    }
    return !head.inner() && (head.tick() == lastTick || head.nonce().counter() % FOLD_EVERY == 0);
  }

  /** Reads whatever the log holds of a stream's window. */
  void sweep(LivePlan plan, OpenWindow open, Seat seat, Findings findings) {
    fold(plan, open, seat, table.get(key(open, seat)).orElse(Tally.EMPTY), findings);
  }

  /** Forgets a window's tallies, and returns the total of those in a set if there are any. */
  Optional<Words> drain(LivePlan plan, OpenWindow open, BitSet set) {
    Words total = null;
    for (Seat seat : plan.seats()) {
      if (set.get(seat.index())) {
        Words sum = table.get(key(open, seat)).orElseThrow().sum();
        total = total == null ? sum : total.plus(sum);
      }
      table.delete(key(open, seat));
    }
    return Optional.ofNullable(total);
  }

  private void fold(LivePlan plan, OpenWindow open, Seat seat, Tally tally, Findings findings) {
    findings.work++;
    if (tally.state().isFinal()) {
      return;
    }
    Optional<Enrolment> enrolment =
        enrolments
            .find(seat.stream())
            .filter(found -> !found.annotation().erased())
            .filter(found -> found.annotation().tickMillis() == plan.disclosure().tickMillis());
    if (enrolment.isEmpty() || !open.window().isOnTicks(plan.disclosure().tickMillis())) {
      settle(plan, open, seat, tally.with(Tally.State.UNUSABLE), findings);
      return;
    }
    ChainWalk walk = new ChainWalk(enrolment.get(), plan.disclosure(), open.window(), tally);
    Tally next = walk.run(log);
    findings.work += walk.recordsRead();
    if (walk.recordsRead() > 0) {
      settle(plan, open, seat, next, findings);
    }
  }

  private void settle(LivePlan plan, OpenWindow open, Seat seat, Tally tally, Findings findings) {
    table.put(key(open, seat), tally);
    if (tally.state() == Tally.State.COMPLETE) {
      findings.complete.add(seat.index());
      Request request =
          new Request(
              plan.id(),
              plan.route(),
              seat.controller(),
              open.window(),
              seat.index(),
              tally.epoch(),
              tally.chain(),
              tally.marks(),
              tally.links());
      post.toController(
          service.partitions().ofController(seat.controller()),
          Request.FORMAT.encodeTagged(request, plan.channel(seat)::hmac));
    } else if (tally.state().isFinal()) {
      findings.excluded.add(seat.index());
      service.counters().add(Counters.Event.STREAMS_EXCLUDED, tally.state().code(), 1);
    }
  }

  private static Key key(OpenWindow open, Seat seat) {
    return open.key().and(seat.index());
  }
}
