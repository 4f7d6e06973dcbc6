package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Frozen;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks a controller to take part in a window, with evidence that one of its streams has records for
 * all of it. It has an HMAC tag.
 *
 * @param route repeats the plan's, so that a controller without the plan can say so
 * @param member the stream's index on the roster
 * @param marks the window's two borders, with the skip borders between them
 * @param links every restart of the producer between the first mark and the last, in order
 * @param counts null unless the plan needs them and the device proves them
 * @param attempt how often the window has been run under this plan before
 */
@Changed(in = 2, was = Request.RequestV1.class)
public record Request(
    Bytes plan,
    String route,
    Bytes controller,
    Window window,
    int member,
    int epoch,
    long chain,
    List<Mark> marks,
    List<Link> links,
    @Nullable SummedCounts counts,
    int attempt) {

  public static final Format<Request> FORMAT = Format.of(FormatId.REQUEST, Request.class);

  record RequestV1(
      Bytes plan,
      String route,
      Bytes controller,
      Window window,
      int member,
      int epoch,
      long chain,
      List<Mark> marks,
      List<Link> links)
      implements Frozen<Request> {
    @Override
    public Request upgrade() {
      return new Request(
          plan, route, controller, window, member, epoch, chain, marks, links, null, 0);
    }
  }

  private record Address(Bytes plan, String route, Bytes controller) {}

  /** The controller that an encoded request is for. Most that a host reads are for others. */
  public static Bytes addressee(byte[] message) {
    return FORMAT.peek(message, Address.class).controller();
  }
}
