package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Node;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.InternalChannel;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.ToShard;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.message.KeyReceipt;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.wire.Format;
import java.util.List;
import java.util.Optional;

/** Describes a message in one line, if and when a trace is printed. */
final class Trace {
  private static final int LONGEST = 260;
  private static final List<Format<?>> TAGGED =
      List.of(
          ReadyBatch.FORMAT,
          Token.FORMAT,
          MaskedToken.FORMAT,
          TrusteeAnswer.FORMAT,
          LightAnswer.FORMAT,
          KeyReceipt.FORMAT);
  private static final List<Format<?>> INTERNAL =
      List.of(ToShard.FORMAT, ToCoordinator.FORMAT, Command.FORMAT);

  private final byte[] message;

  private Trace(byte[] message) {
    this.message = message;
  }

  static Trace of(byte[] message) {
    return new Trace(message);
  }

  @Override
  public String toString() {
    String text =
        describe()
            .replaceAll("([0-9a-f]{6})[0-9a-f]{26,}", "$1")
            .replaceAll("(, (marks|tags|nonce)=.*?(?=, attempt=|$)|certificate=\\w+, )", "")
            .replaceAll("\\s+", " ");
    return text.substring(0, Math.min(LONGEST, text.length()));
  }

  private String describe() {
    if (CipherRecord.FORMAT.matches(message)) {
      CipherRecord record = CipherRecord.FORMAT.decodeTagged(message);
      return "Record[%s, %s to %s]"
          .formatted(record.stream(), node(record.tail().node()), node(record.head().node()));
    }
    if (SignedAnnotation.FORMAT.matches(message)) {
      Annotation annotation = SignedAnnotation.FORMAT.decode(message).annotation();
      return "Annotation[%s, version %d]".formatted(annotation.stream(), annotation.version());
    }
    if (Report.FORMAT.matches(message)) {
      Report report = Report.FORMAT.decodeTagged(message);
      return "Report[%s, device %d, %s]".formatted(report.stream(), report.epoch(), report.round());
    }
    if (RequestBatch.FORMAT.matches(message)) {
      RequestBatch batch = RequestBatch.FORMAT.decodeTagged(message);
      return "Requests[%s, to %s, from %d, attempt %d, seats %s]"
          .formatted(
              batch.plan(),
              batch.party(),
              batch.window().start() - Scheduler.START,
              batch.attempt(),
              batch.requests().stream().map(Request::member).toList());
    }
    if (Dropouts.FORMAT.matches(message)) {
      return Dropouts.FORMAT.decode(message).toString();
    }
    if (SignedCommand.FORMAT.matches(message)) {
      SignedCommand.Body body = SignedCommand.FORMAT.decode(message).body();
      return "%s of %s".formatted(body.command().getClass().getSimpleName(), body.stream());
    }
    if (SetPart.FORMAT.matches(message)) {
      SetPart part = SetPart.FORMAT.decode(message);
      return "Set[%s, %s, %s]"
          .formatted(part.header().plan(), part.header().window(), Wire.membersOf(part));
    }
    if (Broadcast.FORMAT.matches(message)) {
      Broadcast broadcast = Broadcast.FORMAT.decode(message);
      if (broadcast instanceof Broadcast.RosterChunk chunk) {
        return "%s[%s, %s at %s, without %s]"
            .formatted(
                chunk.difference() ? "Difference" : "Roster",
                chunk.plan(),
                chunk.entries().stream().map(RosterEntry::stream).toList(),
                chunk.seats(),
                chunk.exits());
      }
      if (broadcast instanceof Broadcast.Assignment assignment) {
        return "Assignment[%s, %s, without %s]"
            .formatted(
                Plan.idOf(assignment.plan()),
                assignment.members().stream()
                    .map(each -> each.stream() + " at " + each.member())
                    .toList(),
                assignment.exits());
      }
      return broadcast instanceof Broadcast.SignedPlan signed
          ? plan(Plan.FORMAT.decode(signed.plan().toArray()))
          : broadcast.toString();
    }
    if (InternalChannel.Envelope.FORMAT.matches(message)) {
      byte[] inner = InternalChannel.Envelope.FORMAT.decodeTagged(message).message().toArray();
      return formatOf(inner, INTERNAL).orElseThrow().decode(inner).toString();
    }
    return formatOf(message, TAGGED)
        .map(format -> format.decodeTagged(message).toString())
        .orElse("a message with the tag " + message[0]);
  }

  private static Optional<Format<?>> formatOf(byte[] bytes, List<Format<?>> formats) {
    return formats.stream().filter(format -> format.matches(bytes)).findFirst();
  }

  private static String plan(Plan plan) {
    return "Plan[%s of %s/%d, from %d, floor %d, %d streams, %s]"
        .formatted(
            plan.id().hex(),
            plan.query(),
            plan.generation(),
            plan.fromMillis() - Scheduler.START,
            plan.floor(),
            plan.rosterSize(),
            plan.lineage());
  }

  private static String node(Node node) {
    return "%d%s/%04x"
        .formatted(
            node.tick() * Cast.TICK - Scheduler.START,
            node.inner() ? "+" : "",
            node.nonce().prefix() >>> 48);
  }
}
