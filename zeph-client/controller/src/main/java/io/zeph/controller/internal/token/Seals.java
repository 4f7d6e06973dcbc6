package io.zeph.controller.internal.token;

import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.stream.StreamKeys;
import io.zeph.shared.internal.message.Link;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Schema;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks that the borders in a request were authenticated by the stream's device, and lie on one
 * unbroken chain across the window. Keys for any other pair of borders could open a single reading.
 */
final class Seals {
  private Seals() {}

  /** The window must be on the schema's ticks. */
  static @Nullable Refusal check(Request request, StreamKeys auth, Schema schema) {
    List<Mark> marks = request.marks();
    if (!standOnBorders(marks, request.window(), schema)) {
      return Refusal.INVALID_SEALS;
    }
    for (Mark mark : marks) {
      if (!auth.verifySeal(request.chain(), mark.node(), mark.live(), mark.seal())) {
        return Refusal.INVALID_SEALS;
      }
    }
    Iterator<Link> links = request.links().iterator();
    for (int i = 1; i < marks.size(); i++) {
      Mark from = marks.get(i - 1);
      Mark to = marks.get(i);
      if (to.live() < from.live() || !descends(from.node(), to.node(), links, request, auth)) {
        return Refusal.INVALID_SEALS;
      }
    }
    if (links.hasNext()) {
      return Refusal.INVALID_SEALS;
    }
    return marks.get(marks.size() - 1).live() > marks.get(0).live() ? null : Refusal.NO_READINGS;
  }

  /** The window's two borders and every skip border between them, and nothing else. */
  private static boolean standOnBorders(List<Mark> marks, Window window, Schema schema) {
    long last = window.end() / schema.tickMillis();
    long expected = window.start() / schema.tickMillis();
    for (int i = 0; i < marks.size(); i++) {
      Node node = marks.get(i).node();
      if (node.inner() || node.tick() != expected) {
        return false;
      }
      if (expected == last) {
        return i == marks.size() - 1;
      }
      expected = Math.min(last, (expected / schema.skipTicks() + 1) * schema.skipTicks());
    }
    return false;
  }

  /**
   * Whether one node follows another on the same chain. Each run of a producer has its own nonce
   * prefix, and its nodes are ordered by their counters. A link leads to the next run, but only
   * from a node that is not before the one reached: a producer that was restored from a backup
   * links further back, and its branch must not be joined on.
   */
  private static boolean descends(
      Node from, Node to, Iterator<Link> links, Request request, StreamKeys auth) {
    long prefix = from.nonce().prefix();
    long counter = from.nonce().counter();
    while (prefix != to.nonce().prefix()) {
      if (!links.hasNext()) {
        return false;
      }
      Link link = links.next();
      Nonce resumed = link.resumedFrom().nonce();
      if (resumed.prefix() != prefix
          || resumed.counter() < counter
          || !auth.verifyLink(request.chain(), link.prefix(), link.resumedFrom(), link.seal())) {
        return false;
      }
      prefix = link.prefix();
      counter = -1;
    }
    return to.nonce().counter() > counter;
  }
}
