package io.zeph.shared.internal.wire;

import static io.zeph.shared.internal.Fixtures.HOUR;
import static io.zeph.shared.internal.Fixtures.METER;
import static io.zeph.shared.internal.Fixtures.policy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.SealedRequest;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.history.StorageCommand;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.message.KeyReceipt;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.Link;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.OldSchemas;
import io.zeph.shared.internal.message.ProofAnswer;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.message.Registrant;
import io.zeph.shared.internal.message.Registration;
import io.zeph.shared.internal.message.RejectionNotice;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.Resend;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.SealedBatch;
import io.zeph.shared.internal.message.SealedCredentials;
import io.zeph.shared.internal.message.SensorBatch;
import io.zeph.shared.internal.message.SensorHeader;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.message.SignedHeader;
import io.zeph.shared.internal.message.SummedCounts;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Distortion;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Plans;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.proved.FunctionPeriod;
import io.zeph.shared.internal.proved.FunctionShape;
import io.zeph.shared.internal.proved.ProofReceipt;
import io.zeph.shared.internal.proved.SetupFile;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.revocation.Notice;
import io.zeph.shared.internal.schema.Limits;
import io.zeph.shared.internal.schema.OptionKind;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.ProvedFunction;
import java.util.List;
import java.util.Map;

/** A value of a wire format. */
record Sample<T>(Format<T> format, T value) {
  static List<Sample<?>> all() {
    Bytes id = Bytes.utf8("0123");
    Nonce nonce = new Nonce(-1, 7);
    Mark mark = new Mark(new Node(5, false, nonce), 3, id);
    Window window = new Window(0, HOUR);
    Descriptor descriptor = new Descriptor(List.of(3), id, List.of(id), Bytes.EMPTY, Bytes.EMPTY);
    Words words = Words.wrap(new long[] {1, Long.MIN_VALUE, -1});
    Condition filter =
        new Condition.Any(
            List.of(
                new Condition.Not(new Condition.IsNull("é")),
                new Condition.Compare("a", Condition.Operator.LESS, "1", true)));
    Choice proved =
        new Choice(
            "kwh",
            "proved",
            OptionKind.AGGREGATE,
            3,
            HOUR,
            0,
            0,
            Protocol.TWO_SERVER,
            null,
            Limits.NONE);
    ReportTerms terms = new ReportTerms("service", "S", 1, 1, List.of(id), List.of(proved));
    Registrant device = new Registrant(terms, Bytes.of(new byte[Registrant.KEY_ID_LENGTH]));
    Annotation.Epoch epoch =
        new Annotation.Epoch(
            0,
            1,
            List.of(new Annotation.Slot(id, 2)),
            List.of("kwh"),
            true,
            id,
            new Registration(device, id, id, 0));
    TickRange ticks = new TickRange(0, 9);
    SignedCommand order = new SignedCommand(id, id, id);
    GrantKeys.OfColumn cover =
        new GrantKeys.OfColumn(id, List.of(Secret.of(new byte[16])), null, null);
    PublicKeys reader = PrivateKeys.fromSeed(Secret.of(new byte[32])).publicKeys();
    return List.of(
        new Sample<>(SignedCommand.FORMAT, order),
        new Sample<>(
            SignedCommand.Body.FORMAT,
            new SignedCommand.Body("zeph", "s", 1, 2, id, new StorageCommand.Delete(ticks))),
        new Sample<>(
            GrantKeys.FORMAT,
            new GrantKeys(
                "y",
                Map.of(),
                List.of(new GrantKeys.OfEpoch(0, ticks, false, List.of(cover), Map.of())))),
        new Sample<>(
            ReaderRequest.FORMAT,
            new ReaderRequest(1, id, order, new ReaderRequest.Sums(List.of(id), List.of(0L, 9L)))),
        new Sample<>(ReaderAnswer.FORMAT, new ReaderAnswer.Refused(ReaderAnswer.Reason.STALE)),
        new Sample<>(
            SealedRequest.FORMAT,
            new SealedRequest(reader, Bytes.of(new byte[SealedRequest.ID_LENGTH]), "s", id)),
        new Sample<>(Notice.FORMAT, new Notice.Summary(3, List.of(id), id)),
        new Sample<>(SealedRequest.Answer.FORMAT, new SealedRequest.Answer(id)),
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
            new Broadcast.RosterChunk(
                id, false, 0, List.of(new RosterEntry("s", id, true)), List.of(), List.of(), id)),
        new Sample<>(
            Broadcast.FORMAT,
            new Broadcast.Members(id, window, id, List.of(new Broadcast.MemberTag(id, id)))),
        new Sample<>(
            Broadcast.FORMAT,
            new Broadcast.Assignment(
                id,
                List.of(new Broadcast.RosterMember(3, id, "s", true, Bytes.EMPTY)),
                List.of(),
                id)),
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
        new Sample<>(Resend.FORMAT, new Resend.Wanted(3, id)),
        new Sample<>(Resend.FORMAT, new Resend.Copy(id)),
        new Sample<>(RejectionNotice.FORMAT, new RejectionNotice(id, "s", 1, "flood", 2, id)),
        new Sample<>(ReportTerms.FORMAT, terms),
        new Sample<>(SetupFile.FORMAT, new SetupFile(id, id, id, id, id)),
        new Sample<>(SealedCredentials.FORMAT, new SealedCredentials(id, id, id)),
        new Sample<>(
            SensorHeader.FORMAT,
            new SensorHeader("zeph", id, "s", 0, 48, 48, List.of(), Bytes.EMPTY)),
        new Sample<>(
            SensorBatch.FORMAT,
            new SensorBatch("s", 0, id, new SealedBatch(new SignedHeader(id, id), id))),
        new Sample<>(
            ProofAnswer.FORMAT,
            new ProofAnswer(
                id, id, 0, id, ProofAnswer.Outcome.PROVED, List.of(-1L), words, id, id)),
        new Sample<>(
            ProofReceipt.FORMAT,
            new ProofReceipt(
                new FunctionPeriod(
                    "zeph",
                    "s",
                    window,
                    "UTC",
                    new FunctionShape(
                        new ProvedFunction(
                            "f",
                            "source",
                            List.of(new ProvedFunction.Input("kwh", 3, 0, 9, id)),
                            HOUR,
                            Map.of("price", List.of(1L))),
                        1,
                        1)),
                id,
                List.of(new SignedHeader(id, id)),
                id,
                List.of(7L),
                id,
                id,
                0,
                id,
                id)),
        new Sample<>(Report.FORMAT, new Report("s", 0, window, id)),
        new Sample<>(OldSchemas.FORMAT, new OldSchemas(List.of("Meter"), id)),
        new Sample<>(KeyReceipt.FORMAT, new KeyReceipt(id, "s", id, id, id)),
        new Sample<>(Dropouts.FORMAT, new Dropouts(id, "r", id, window, id, id, id)),
        new Sample<>(LightAnswer.FORMAT, new LightAnswer(id, id, 0, id, null, List.of(id))),
        new Sample<>(
            CipherRecord.FORMAT,
            new CipherRecord("s", 0, 9, mark, mark, null, words, List.of(id), List.of())),
        new Sample<>(
            Credentials.FORMAT,
            new Credentials(
                "zeph", "s", 0, 0, Secret.of(new byte[32]), "y", List.of(), false, null, true)),
        new Sample<>(
            ReadyBatch.FORMAT,
            new ReadyBatch(id, id, 0, List.of(1), Refusal.NO_READINGS, false, 0)),
        new Sample<>(
            RequestBatch.FORMAT,
            RequestBatch.of(
                List.of(
                    new Request(
                        id,
                        "r",
                        id,
                        window,
                        1,
                        0,
                        9,
                        List.of(mark),
                        List.of(new Link(1, mark.node(), id)),
                        new SummedCounts(
                            Words.wrap(new long[] {1}), Words.wrap(new long[] {2}), id),
                        0)))),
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
