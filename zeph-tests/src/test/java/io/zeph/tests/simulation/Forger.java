package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.message.SummedCounts;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Lineage;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Sensitivity;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Protocol;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Writes whatever it is told to the controllers, with the service's true keys. */
final class Forger {
  private final Stage stage;
  private final ServiceContext service;
  private int plans;
  private int attempt;

  Forger(Stage stage) {
    this.stage = stage;
    this.service = stage.cast().service;
  }

  /** What a plan says beside its roster. It is a pairwise plan if there are no trustees. */
  record Terms(
      Disclosure disclosure,
      Condition filter,
      int floor,
      int colluders,
      List<Bytes> trustees,
      PublicKeys recipient) {}

  /** Returns the plan's id. */
  Bytes publish(Terms terms, Roster roster) {
    return publishChild(terms, Bytes.EMPTY, roster, roster);
  }

  /**
   * Returns the id of a plan that binds one roster, while its difference leads to another or the
   * same.
   */
  Bytes publishChild(Terms terms, Bytes parent, Roster bound, Roster sent) {
    return publish(
        "secret/" + stage.scheduler().dice.below(2),
        ++plans,
        new Window(0, Long.MAX_VALUE),
        terms,
        parent,
        bound,
        sent);
  }

  /** Returns the id of a repair of one window, on a true plan's route and with its terms. */
  Bytes publishRepair(Plan real, Window window, Roster roster, int floor) {
    Terms terms =
        new Terms(
            real.disclosure(),
            real.filter(),
            floor,
            real.colluders(),
            real.setup().thirdParties().map(Committee::certificates).orElse(List.of()),
            real.recipient());
    return publish(real.route(), -1000 - ++plans, window, terms, Bytes.EMPTY, roster, roster);
  }

  /** Sends the whole roster that one of its plans binds. */
  void sendSnapshot(Bytes plan) {
    stage.wire().rosters.withheld.remove(plan);
    toReaders(
        stage.wire().plans.get(plan),
        chunk(plan, false, stage.wire().rosters.get(plan).seats(), List.of()));
  }

  private Bytes publish(
      String route,
      long generation,
      Window time,
      Terms terms,
      Bytes parent,
      Roster bound,
      Roster sent) {
    boolean difference = parent.length() > 0;
    Roster before = difference ? stage.wire().rosters.get(parent) : Roster.EMPTY;
    NavigableMap<Integer, RosterEntry> joins = new TreeMap<>(sent.seats());
    joins.entrySet().removeAll(before.seats().entrySet());
    List<Integer> exits =
        before.seats().keySet().stream().filter(seat -> sent.get(seat) == null).toList();
    Plan plan =
        new Plan(
            service.topics().deployment(),
            service.name(),
            "secret",
            route,
            generation,
            setupOf(terms, bound),
            terms.disclosure(),
            terms.filter(),
            time.start(),
            time.end(),
            terms.floor(),
            terms.colluders(),
            Plan.DEFAULT_DELTA_EXPONENT,
            List.of(),
            bound.seats().size(),
            bound.root(),
            terms.recipient(),
            null,
            Plan.DEFAULT_LATE_MILLIS,
            new Lineage(parent, bound.capacity(), difference ? joins.size() + exits.size() : 0));
    Bytes id = plan.id();
    stage.wire().rosters.onLiarsPlan(id, bound);
    if (!sent.equals(bound)) {
      stage.wire().rosters.withheld.add(id);
    }
    Bytes encoded = Bytes.of(Plan.FORMAT.encode(plan));
    toReaders(
        plan,
        new Broadcast.SignedPlan(
            encoded, service.keys().sign(Broadcast.SignedPlan.LABEL, encoded)));
    toReaders(plan, chunk(id, difference, joins, exits));
    if (plan.protocol() == Protocol.TRUSTEES) {
      List<Broadcast.RosterMember> members =
          bound.seats().entrySet().stream()
              .map(
                  seat ->
                      new Broadcast.RosterMember(
                          seat.getKey(),
                          Roster.partyOf(seat.getValue()),
                          seat.getValue().stream(),
                          seat.getValue().counted(),
                          Bytes.EMPTY))
              .toList();
      List<Integer> vacant =
          IntStream.range(0, bound.capacity())
              .filter(seat -> bound.get(seat) == null)
              .boxed()
              .toList();
      toAll(
          Broadcast.FORMAT.encode(
              Broadcast.Assignment.signed(encoded, members, vacant, service.keys())));
    }
    return id;
  }

  private ProtocolSetup setupOf(Terms terms, Roster roster) {
    if (terms.trustees().isEmpty()) {
      return ProtocolSetup.PAIRWISE;
    }
    Committee panel =
        new Committee(
            terms.trustees(),
            (int)
                roster.entries().stream()
                    .filter(RosterEntry::counted)
                    .map(RosterEntry::certificate)
                    .distinct()
                    .count(),
            Sensitivity.ofRows(OutputMap.resolve(terms.disclosure(), stage.cast().schema).value()));
    return roster.entries().get(0).device() == null
        ? new ProtocolSetup.Trustees(panel)
        : new ProtocolSetup.TwoServer(panel, Cast.SCHEMA_YAML);
  }

  private Broadcast chunk(
      Bytes plan,
      boolean difference,
      NavigableMap<Integer, RosterEntry> joins,
      List<Integer> exits) {
    return new Broadcast.RosterChunk(
            plan,
            difference,
            0,
            List.copyOf(joins.values()),
            List.copyOf(joins.keySet()),
            exits,
            Bytes.EMPTY)
        .signed(service.keys());
  }

  private void toReaders(Plan plan, Broadcast message) {
    if (plan.protocol() == Protocol.PAIRWISE) {
      toAll(Broadcast.FORMAT.encode(message));
    } else {
      toTrustees(Broadcast.FORMAT.encode(message), trustee -> true);
    }
  }

  /** All requests and sets that it writes meanwhile have this number. */
  void inAttempt(int number, Runnable lies) {
    attempt = number;
    lies.run();
    attempt = 0;
  }

  /**
   * Shows seals for some seats, in a batch for each party, under the key of this plan or of
   * another.
   */
  void request(Bytes plan, Window window, Map<Integer, Evidence> seals, Bytes keyOfPlan) {
    stage.mishaps().onLie(window);
    Plan terms = stage.wire().plans.get(plan);
    Map<PublicKeys, List<Request>> byParty = new LinkedHashMap<>();
    new TreeMap<>(seals)
        .forEach(
            (seat, own) -> {
              PublicKeys party = Roster.keysOfParty(stage.wire().rosters.get(plan).get(seat));
              byParty
                  .computeIfAbsent(party, unused -> new ArrayList<>())
                  .add(
                      new Request(
                          plan,
                          terms.route(),
                          party.id(),
                          window,
                          seat,
                          own.epoch(),
                          own.chain(),
                          own.marks(),
                          own.links(),
                          SummedCounts.areNeeded(terms) ? own.counts() : null,
                          attempt));
            });
    byParty.forEach(
        (party, requests) ->
            to(
                stage.cast().hostOf(party.id()),
                RequestBatch.FORMAT.encodeTagged(
                    RequestBatch.of(requests), channel(keyOfPlan, party)::hmac)));
  }

  /** Announces a set to some of the hosts or, if the plan has trustees, mostly to some of those. */
  void announce(Bytes plan, Window window, BitSet members, IntPredicate hosts) {
    stage.mishaps().onLie(window);
    if (stage.wire().plans.get(plan).protocol() == Protocol.TWO_SERVER) {
      askLightServer(plan, window, members);
      return;
    }
    if (stage.wire().plans.get(plan).setup().thirdParties().isPresent()
        && stage.scheduler().dice.chance(0.9)) {
      showToTrustees(plan, window, new Descriptors(stage, plan, window).of(members), hosts);
      return;
    }
    Bytes set = Bytes.of(members.toByteArray());
    byte[] covered =
        Broadcast.Members.authenticatedBytes(
            new Broadcast.Members(plan, window, set, List.of(), Bytes.EMPTY, attempt).setHash());
    List<PublicKeys> parties =
        stage.wire().rosters.get(plan).entries().stream()
            .map(Roster::keysOfParty)
            .distinct()
            .toList();
    for (PublicKeys party : parties) {
      int host = stage.cast().hostOf(party.id());
      if (hosts.test(host)) {
        Bytes tag = Bytes.of(channel(plan, party).hmac(covered, covered.length));
        List<Broadcast.MemberTag> tags = List.of(new Broadcast.MemberTag(party.id(), tag));
        to(
            host,
            Broadcast.FORMAT.encode(
                new Broadcast.Members(plan, window, set, tags, Bytes.EMPTY, attempt)));
      }
    }
  }

  void showToTrustees(Bytes plan, Window window, List<Descriptor> set, IntPredicate trustees) {
    stage.mishaps().onLie(window);
    Plan terms = stage.wire().plans.get(plan);
    List<Bytes> ids =
        terms.setup().thirdParties().orElseThrow().claimedTrustees().stream()
            .map(each -> each.keys().id())
            .toList();
    SetPart.of(plan, terms.route(), ids, window, set, service.keys())
        .forEach(part -> toTrustees(SetPart.FORMAT.encode(part), trustees));
  }

  private void askLightServer(Bytes plan, Window round, BitSet members) {
    Plan terms = stage.wire().plans.get(plan);
    BitSet dropouts = (BitSet) members.clone();
    dropouts.flip(0, terms.rosterSize());
    PublicKeys keys = terms.setup().thirdParties().orElseThrow().claimedTrustees().get(0).keys();
    MacKey channel = MacKey.of(Channel.key(service.agreement(keys), plan, keys.id()));
    toTrustees(
        Dropouts.FORMAT.encode(
            Dropouts.tagged(plan, terms.route(), keys.id(), round, dropouts, channel)),
        trustee -> true);
  }

  private void toTrustees(byte[] message, IntPredicate which) {
    stage.scheduler().note("  lie to trustees: %s", Trace.of(message));
    stage.wire().onServerMessage(message, false);
    IntStream.range(0, stage.cast().trustees.size())
        .filter(which)
        .forEach(trustee -> stage.network().trusteeInbox(trustee).add(message));
  }

  private MacKey channel(Bytes plan, PublicKeys party) {
    return MacKey.of(Channel.key(service.agreement(party), plan, party.id()));
  }

  private void toAll(byte[] message) {
    IntStream.range(0, stage.cast().sites.size()).forEach(host -> to(host, message));
  }

  private void to(int host, byte[] message) {
    if (host >= 0) {
      stage.scheduler().note("  lie to host %d: %s", host, Trace.of(message));
      stage.wire().onServerMessage(message, false);
      stage.network().inbox(host).add(message);
    }
  }
}
