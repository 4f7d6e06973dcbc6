package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Frozen;
import io.zeph.shared.internal.wire.WireName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One {@link Ready} answer for many of a party's streams, under one HMAC tag. With no stream and
 * the refusal {@code UNKNOWN_PLAN}, it asks for the plan's whole roster.
 */
@Changed(in = 2, was = ReadyBatch.ReadyV1.class)
@WireName("Ready")
public record ReadyBatch(
    Bytes plan,
    Bytes party,
    long windowStart,
    List<Integer> members,
    @Nullable Refusal refusal,
    boolean deferred,
    int attempt) {
  public static final Format<ReadyBatch> FORMAT =
      Format.of(FormatId.READY_MESSAGE, ReadyBatch.class);

  /** Keeps a message under Kafka's limit. */
  public static final int MAX_MEMBERS = 100_000;

  record ReadyV1(
      Bytes plan,
      Bytes controller,
      long windowStart,
      int member,
      @Nullable Refusal refusal,
      boolean deferred)
      implements Frozen<ReadyBatch> {
    @Override
    public ReadyBatch upgrade() {
      return new ReadyBatch(plan, controller, windowStart, List.of(member), refusal, deferred, 0);
    }
  }

  public ReadyBatch about(List<Integer> others) {
    return new ReadyBatch(plan, party, windowStart, others, refusal, deferred, attempt);
  }

  public List<Ready> answers() {
    return members.stream().map(this::answerFor).toList();
  }

  public Ready answerFor(int member) {
    return new Ready(plan, party, windowStart, member, refusal, deferred, attempt);
  }
}
