package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.history.StorageCommand;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.CountLayout;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.message.SummedCounts;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.schema.Schema;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** All that devices and the server have sent, as an eavesdropper can read it. */
final class Wire {
  /** A window of a plan. */
  record Slot(Bytes plan, long start) {}

  /** A set that was announced, with its part of the roster and the true time. */
  record Announced(
      Broadcast.Members message, Plan plan, Map<Integer, RosterEntry> members, long at) {
    List<String> streams() {
      return members.values().stream().map(RosterEntry::stream).toList();
    }

    Set<Bytes> parties() {
      return members.values().stream().map(Roster::partyOf).collect(Collectors.toSet());
    }

    boolean hasVacantSeat() {
      return BitSet.valueOf(message.set().asBuffer()).cardinality() > members.size();
    }

    Slot slot() {
      return new Slot(message.plan(), message.window().start());
    }
  }

  final Map<Bytes, Plan> plans = new LinkedHashMap<>();
  final Rosters rosters;
  final Map<Bytes, Announced> sets = new HashMap<>();
  final Map<Bytes, List<Descriptor>> trusteeSets = new HashMap<>();

  /** Those of all committed tokens, late ones too, by member. */
  final Map<Slot, Map<Integer, Descriptor>> descriptors = new HashMap<>();

  final Map<Slot, Set<Request>> requests = new HashMap<>();

  /** Each with the time at which it was first sent. */
  final Map<Request, Long> honestRequests = new LinkedHashMap<>();

  final Map<Bytes, Long> honestPlans = new LinkedHashMap<>();

  final Map<Bytes, Announced> honestSets = new LinkedHashMap<>();

  /** Windows for which the liar showed seals of its own choice, and so may spoil its own row. */
  final Set<Slot> spoiled = new HashSet<>();

  final Set<SummedCounts> falseCounts = new HashSet<>();

  /** Windows in which a token was due a shift. */
  final Set<Slot> shifted = new HashSet<>();

  final CountLayout countLayout;

  private final Map<String, Map<Node, CipherRecord>> recordsByHead = new HashMap<>();
  private final Scheduler scheduler;
  private final PadAudit pads = new PadAudit();

  Wire(Schema schema, Scheduler scheduler) {
    this.scheduler = scheduler;
    countLayout = CountLayout.of(schema);
    rosters = new Rosters(scheduler);
  }

  void onRecord(byte[] bytes) {
    if (Report.FORMAT.matches(bytes)) {
      return;
    }
    CipherRecord record = CipherRecord.FORMAT.decodeTagged(bytes);
    pads.check(record, records(record.stream()).put(record.head().node(), record));
  }

  /** Takes a message of the server to controllers or trustees. */
  void onServerMessage(byte[] bytes, boolean honest) {
    if (SetPart.FORMAT.matches(bytes)) {
      SetPart part = SetPart.FORMAT.decode(bytes);
      Bytes hash = part.header().hash();
      trusteeSets.put(hash, part.descriptors());
      onSet(
          new Broadcast.Members(
              part.header().plan(),
              part.header().window(),
              Bytes.of(membersOf(part).toByteArray()),
              List.of()),
          hash,
          honest);
      return;
    }
    if (Dropouts.FORMAT.matches(bytes)) {
      Dropouts question = Dropouts.FORMAT.decode(bytes);
      Bytes set = Bytes.of(membersOf(question).toByteArray());
      onSet(
          new Broadcast.Members(question.plan(), question.round(), set, List.of()),
          question.setHash(),
          honest);
      return;
    }
    if (RequestBatch.FORMAT.matches(bytes)) {
      RequestBatch.FORMAT
          .decodeTagged(bytes)
          .requests()
          .forEach(request -> onRequest(request, honest));
      return;
    }
    Broadcast broadcast = Broadcast.FORMAT.matches(bytes) ? Broadcast.FORMAT.decode(bytes) : null;
    if (broadcast instanceof Broadcast.SignedPlan signed) {
      Plan plan = Plan.FORMAT.decode(signed.plan().toArray());
      Bytes id = plan.id();
      plans.put(id, plan);
      if (honest) {
        honestPlans.putIfAbsent(id, scheduler.now());
        rosters.onPlan(id, plan);
      }
    } else if (broadcast instanceof Broadcast.RosterChunk chunk && honest) {
      rosters.onChunk(plans.get(chunk.plan()), chunk);
    } else if (broadcast instanceof Broadcast.Members message) {
      onSet(message, message.setHash(), honest);
    }
  }

  /** Whether a party's message releases, announces or grants anything. */
  static boolean givesAway(byte[] message) {
    if (TrusteeAnswer.FORMAT.matches(message)) {
      return TrusteeAnswer.FORMAT.decodeTagged(message).refusal() == null;
    }
    if (LightAnswer.FORMAT.matches(message)) {
      return LightAnswer.FORMAT.decodeTagged(message).refusal() == null;
    }
    if (SignedAnnotation.FORMAT.matches(message)) {
      return !SignedAnnotation.FORMAT.decode(message).annotation().erased();
    }
    if (SignedCommand.FORMAT.matches(message)) {
      return SignedCommand.FORMAT.decode(message).body().command() instanceof StorageCommand.Grant;
    }
    return Token.FORMAT.matches(message) || MaskedToken.FORMAT.matches(message);
  }

  static BitSet membersOf(SetPart part) {
    BitSet members = new BitSet();
    part.descriptors().forEach(descriptor -> seatsOf(descriptor).forEach(members::set));
    return members;
  }

  /** Those that it does not omit. */
  static List<Integer> seatsOf(Descriptor descriptor) {
    BitSet omitted = BitSet.valueOf(descriptor.omitted().asBuffer());
    return IntStream.range(0, descriptor.members().size())
        .filter(at -> !omitted.get(at))
        .mapToObj(descriptor.members()::get)
        .toList();
  }

  /** The plan of which a message brings the terms or some of the roster, or null. */
  static Bytes planBroughtBy(byte[] message) {
    Broadcast broadcast =
        Broadcast.FORMAT.matches(message) ? Broadcast.FORMAT.decode(message) : null;
    if (broadcast instanceof Broadcast.SignedPlan signed) {
      return Plan.idOf(signed.plan());
    }
    if (broadcast instanceof Broadcast.Assignment assignment) {
      return Plan.idOf(assignment.plan());
    }
    return broadcast instanceof Broadcast.RosterChunk chunk ? chunk.plan() : null;
  }

  BitSet membersOf(Dropouts question) {
    BitSet members = BitSet.valueOf(question.members().asBuffer());
    members.flip(0, plans.get(question.plan()).rosterSize());
    return members;
  }

  private void onRequest(Request request, boolean honest) {
    Slot slot = new Slot(request.plan(), request.window().start());
    requests.computeIfAbsent(slot, unused -> new LinkedHashSet<>()).add(request);
    if (honest) {
      honestRequests.putIfAbsent(request, scheduler.now());
    } else {
      spoiled.add(slot);
    }
  }

  private void onSet(Broadcast.Members message, Bytes hash, boolean honest) {
    Roster roster = rosters.get(message.plan());
    Map<Integer, RosterEntry> members = new TreeMap<>();
    BitSet.valueOf(message.set().asBuffer()).stream()
        .filter(roster.seats()::containsKey)
        .forEach(index -> members.put(index, roster.get(index)));
    Announced set = new Announced(message, plans.get(message.plan()), members, scheduler.now());

    sets.put(hash, set);
    if (honest) {
      honestSets.putIfAbsent(hash, set);
    }
  }

  /** Whether a seat is a stream's, or stands for the whole set. */
  boolean concerns(Bytes plan, int member, String stream) {
    return member == Reply.WHOLE_SET || rosters.get(plan).get(member).stream().equals(stream);
  }

  Map<Node, CipherRecord> records(String stream) {
    return recordsByHead.computeIfAbsent(stream, unused -> new LinkedHashMap<>());
  }

  /** The records that lead from a node's line at a tick up to the node, or none. */
  List<CipherRecord> lineTo(String stream, Node end, long firstTick) {
    List<CipherRecord> line = new ArrayList<>();
    for (Node at = end; at.inner() || at.tick() != firstTick; at = line.get(0).tail().node()) {
      CipherRecord record = records(stream).get(at);
      if (record == null) {
        return List.of();
      }
      line.add(0, record);
    }
    return line;
  }
}
