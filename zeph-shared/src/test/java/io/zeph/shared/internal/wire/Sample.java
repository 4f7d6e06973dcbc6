package io.zeph.shared.internal.wire;

import static io.zeph.shared.internal.Fixtures.HOUR;
import static io.zeph.shared.internal.Fixtures.METER;
import static io.zeph.shared.internal.Fixtures.policy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.Link;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.Ready;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Distortion;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Plans;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.RosterEntry;
import io.zeph.shared.internal.plan.Window;
import java.util.List;
import java.util.Map;

/** A value of a wire format. */
record Sample<T>(Format<T> format, T value) {
  static List<Sample<?>> all() {
    Bytes id = Bytes.utf8("0123");
    Nonce nonce = new Nonce(-1, 7);
    Mark mark = new Mark(new Node(5, false, nonce), 3, id);
    Window window = new Window(0, HOUR);
    Descriptor descriptor = new Descriptor(3, id, List.of(id));
    Words words = Words.wrap(new long[] {1, Long.MIN_VALUE, -1});
    Condition filter =
        new Condition.Any(
            List.of(
                new Condition.Not(new Condition.IsNull("é")),
                new Condition.Compare("a", Condition.Operator.LESS, "1", true)));
    Annotation.Epoch epoch =
        new Annotation.Epoch(0, 1, List.of(new Annotation.Slot(id, 2)), List.of("kwh"), true, id);
    return List.of(
        new Sample<>(Plan.FORMAT, Plans.plan(filter, 10, 3, new Distortion("kwh", 1, 2))),
        new Sample<>(
            Annotation.FORMAT,
            new Annotation(
                "zeph",
                "s",
                1,
                id,
                "S",
                1,
                2,
                Map.of("tariff", "Std"),
                policy(METER, "kwh: noisy"),
                0,
                List.of(epoch))),
        new Sample<>(SignedAnnotation.FORMAT, new SignedAnnotation(id, id)),
        new Sample<>(Broadcast.FORMAT, new Broadcast.SignedPlan(id, id)),
        new Sample<>(
            Broadcast.FORMAT,
            new Broadcast.RosterChunk(id, 0, List.of(new RosterEntry("s", id, true)), id)),
        new Sample<>(
            Broadcast.FORMAT,
            new Broadcast.Members(id, window, id, List.of(new Broadcast.MemberTag(id, id)))),
        new Sample<>(
            Broadcast.FORMAT,
            new Broadcast.Seating(id, List.of(new Broadcast.Place(3, id, "s", true)), id)),
        new Sample<>(MaskedToken.FORMAT, new MaskedToken(id, id, 0, descriptor, nonce, words)),
        new Sample<>(
            SetPart.FORMAT,
            new SetPart(
                new SetPart.Header(id, "r", List.of(id), window, List.of(id)),
                id,
                0,
                List.of(descriptor))),
        new Sample<>(
            TrusteeAnswer.FORMAT, new TrusteeAnswer(id, id, 0, id, null, words, id, List.of())),
        new Sample<>(Broadcast.FORMAT, new Broadcast.Retire(id, id)),
        new Sample<>(
            CipherRecord.FORMAT,
            new CipherRecord("s", 0, 9, mark, mark, null, words, List.of(id), List.of())),
        new Sample<>(
            Credentials.FORMAT,
            new Credentials("zeph", "s", 0, 0, Secret.of(new byte[32]), "y", List.of(), false)),
        new Sample<>(Ready.FORMAT, new Ready(id, id, 0, 1, Refusal.NO_READINGS, false)),
        new Sample<>(
            Request.FORMAT,
            new Request(
                id,
                "r",
                id,
                window,
                1,
                0,
                9,
                List.of(mark),
                List.of(new Link(1, mark.node(), id)))),
        new Sample<>(
            Token.FORMAT,
            new Token(id, id, 0, id, nonce, words, List.of(List.of(id)), Bytes.EMPTY)));
  }

  byte[] bytes() {
    return format.encode(value);
  }

  @Override
  public String toString() {
    return value.getClass().getSimpleName();
  }
}
