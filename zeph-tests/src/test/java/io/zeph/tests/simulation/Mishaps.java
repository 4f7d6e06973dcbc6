package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** What went wrong in ways that a window need not outlive, and whom and which time it touched. */
final class Mishaps {
  /**
   * @param plan null if it touches all plans
   * @param endsAt when its effect is over, as that of a message that was only delayed
   */
  private record Mishap(
      String what, Predicate<Oracle.Source> whom, Bytes plan, Window time, long endsAt) {}

  private static final Window ALWAYS = new Window(0, Long.MAX_VALUE);

  private final Wire wire;
  private final List<Mishap> all = new ArrayList<>();

  Mishaps(Wire wire) {
    this.wire = wire;
  }

  /** It touches the windows that have begun by some time. */
  void add(String what, Predicate<Oracle.Source> whom, long begunBy) {
    all.add(
        new Mishap(what, whom, null, new Window(0, Math.max(begunBy, begunBy + 1)), Party.NEVER));
  }

  void onLie(Window window) {
    all.add(new Mishap("a lying server", stream -> true, null, window, Party.NEVER));
  }

  /** Takes a question about a window, to a party from which its plan is kept. */
  void onPlanMissing(byte[] question) {
    onMessage("a missed plan", question, Party.NEVER);
  }

  void onLost(byte[] message) {
    onMessage("a lost message", message, Party.NEVER);
  }

  /** Kafka never reorders what the server writes for one party, and so nothing mends that. */
  void onDelayed(byte[] message, long arrival) {
    if (ReadyBatch.FORMAT.matches(message) || !Reply.of(message).isEmpty()) {
      onMessage("a slow answer", message, arrival);
    } else {
      onMessage("a reordered message", message, Party.NEVER);
    }
  }

  /** The first that touches a stream's window under some plans, and is not over by a time. */
  Optional<String> find(Oracle.Source stream, Window window, Set<Bytes> plans, long time) {
    return all.stream()
        .filter(each -> each.time().overlaps(window) && each.endsAt() > time)
        .filter(each -> each.plan() == null || plans.contains(each.plan()))
        .filter(each -> each.whom().test(stream))
        .map(Mishap::what)
        .findFirst();
  }

  private void onMessage(String what, byte[] message, long endsAt) {
    List<Reply> replies = Reply.of(message);
    if (!replies.isEmpty()) {
      replies.forEach(
          reply ->
              onWindow(what, reply.slot().plan(), reply.slot().start(), reply.member(), endsAt));
    } else if (ReadyBatch.FORMAT.matches(message)) {
      // It asks for a roster.
      ReadyBatch question = ReadyBatch.FORMAT.decodeTagged(message);
      onWindow(what, question.plan(), question.windowStart(), Reply.WHOLE_SET, endsAt);
    } else if (RequestBatch.FORMAT.matches(message)) {
      RequestBatch batch = RequestBatch.FORMAT.decodeTagged(message);
      batch
          .streams()
          .forEach(
              each -> onWindow(what, batch.plan(), batch.window().start(), each.member(), endsAt));
    } else if (SetPart.FORMAT.matches(message)) {
      SetPart.Header header = SetPart.FORMAT.decode(message).header();
      onWindow(what, header.plan(), header.window().start(), Reply.WHOLE_SET, endsAt);
    } else if (Dropouts.FORMAT.matches(message)) {
      Dropouts question = Dropouts.FORMAT.decode(message);
      onWindow(what, question.plan(), question.round().start(), Reply.WHOLE_SET, endsAt);
    } else if (Wire.planBroughtBy(message) != null) {
      all.add(new Mishap(what, stream -> true, Wire.planBroughtBy(message), ALWAYS, endsAt));
    } else if (Broadcast.FORMAT.matches(message)
        && Broadcast.FORMAT.decode(message) instanceof Broadcast.Members members) {
      onWindow(what, members.plan(), members.window().start(), Reply.WHOLE_SET, endsAt);
    }
  }

  private void onWindow(String what, Bytes plan, long start, int member, long endsAt) {
    Predicate<Oracle.Source> whom = stream -> wire.concerns(plan, member, stream.name());
    all.add(new Mishap(what, whom, plan, new Window(start, start + 1), endsAt));
  }
}
