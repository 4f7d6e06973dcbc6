package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Chunks;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Frozen;
import io.zeph.shared.internal.wire.WireName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@link Request}s for some of one party's streams in one window, under one HMAC tag. */
@Changed(in = 2, was = RequestBatch.RequestV1.class)
@WireName("Request")
public record RequestBatch(
    Bytes plan, String route, Bytes party, Window window, int attempt, List<Evidence> streams) {
  public static final Format<RequestBatch> FORMAT = Format.of(FormatId.REQUEST, RequestBatch.class);

  private static final int MAX_BYTES = 256 << 10;

  /** The fields in which the requests differ. */
  public record Evidence(
      int member,
      int epoch,
      long chain,
      List<Mark> marks,
      List<Link> links,
      @Nullable SummedCounts counts,
      List<SealedBatch> batches) {}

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
      implements Frozen<RequestBatch> {
    @Override
    public RequestBatch upgrade() {
      return new RequestBatch(
          plan,
          route,
          controller,
          window,
          0,
          List.of(new Evidence(member, epoch, chain, marks, links, null, List.of())));
    }
  }

  private record Address(Bytes plan, String route, Bytes party) {}

  /** Takes at least one request. All must be to one party, about one attempt at one window. */
  public static RequestBatch of(List<Request> requests) {
    Request first = requests.get(0);
    return new RequestBatch(
        first.plan(),
        first.route(),
        first.party(),
        first.window(),
        first.attempt(),
        requests.stream()
            .map(
                each ->
                    new Evidence(
                        each.member(),
                        each.epoch(),
                        each.chain(),
                        each.marks(),
                        each.links(),
                        each.counts(),
                        each.batches()))
            .toList());
  }

  /** Cuts such requests into lists that each fit a message. */
  public static List<List<Request>> split(List<Request> requests) {
    return Chunks.bySize(requests, Request::size, MAX_BYTES);
  }

  /** The party that an encoded batch is for. Most that a small party reads are for others. */
  public static Bytes addressee(byte[] message) {
    return FORMAT.peek(message, Address.class).party();
  }

  public List<Request> requests() {
    return streams.stream()
        .map(
            each ->
                new Request(
                    plan,
                    route,
                    party,
                    window,
                    each.member(),
                    each.epoch(),
                    each.chain(),
                    each.marks(),
                    each.links(),
                    each.counts(),
                    attempt,
                    each.batches()))
        .toList();
  }
}
