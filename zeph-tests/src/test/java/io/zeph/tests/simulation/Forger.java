package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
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
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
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

  /** Returns the plan's id. It is a pairwise plan if there are no trustees. */
  Bytes publish(
      Disclosure disclosure,
      Condition filter,
      List<RosterEntry> roster,
      int floor,
      int colluders,
      List<Bytes> trustees,
      PublicKeys recipient) {
    return publish(
        "secret/" + stage.scheduler().dice.below(2),
        ++plans,
        new Window(0, Long.MAX_VALUE),
        disclosure,
        filter,
        roster,
        floor,
        colluders,
        trustees,
        recipient);
  }

  private Bytes publish(
      String route,
      long generation,
      Window time,
      Disclosure disclosure,
      Condition filter,
      List<RosterEntry> roster,
      int floor,
      int colluders,
      List<Bytes> trustees,
      PublicKeys recipient) {
    List<Bytes> leaves =
        roster.stream().map(entry -> entry.leaf(holder(entry).name(), holder(entry).id())).toList();
    boolean twoServer = roster.get(0).device() != null;
    Committee panel =
        trustees.isEmpty()
            ? null
            : new Committee(
                trustees,
                (int) roster.stream().map(this::holder).distinct().count(),
                Sensitivity.ofRows(OutputMap.resolve(disclosure, stage.cast().schema).value()));
    Plan plan =
        new Plan(
            service.topics().deployment(),
            service.name(),
            "secret",
            route,
            generation,
            panel == null
                ? ProtocolSetup.PAIRWISE
                : twoServer
                    ? new ProtocolSetup.TwoServer(panel, Cast.SCHEMA_YAML)
                    : new ProtocolSetup.Trustees(panel),
            disclosure,
            filter,
            time.start(),
            time.end(),
            floor,
            colluders,
            Plan.DEFAULT_DELTA_EXPONENT,
            List.of(),
            roster.size(),
            Hashes.merkleRoot(leaves),
            recipient,
            null,
            Plan.DEFAULT_LATE_MILLIS,
            Lineage.first(roster.size()));
    Bytes id = plan.id();
    Bytes encoded = Bytes.of(Plan.FORMAT.encode(plan));
    Bytes signature = service.keys().sign(Broadcast.SignedPlan.LABEL, encoded);
    Consumer<byte[]> readers =
        panel == null ? this::toAll : message -> toTrustees(message, trustee -> true);
    readers.accept(Broadcast.FORMAT.encode(new Broadcast.SignedPlan(encoded, signature)));
    readers.accept(
        Broadcast.FORMAT.encode(Broadcast.RosterChunk.signed(id, 0, roster, service.keys())));
    if (panel != null && !twoServer) {
      List<Broadcast.RosterMember> places =
          IntStream.range(0, roster.size())
              .mapToObj(
                  member ->
                      new Broadcast.RosterMember(
                          member,
                          holder(roster.get(member)).id(),
                          roster.get(member).stream(),
                          true))
              .toList();
      toAll(
          Broadcast.FORMAT.encode(
              Broadcast.Assignment.signed(encoded, places, List.of(), service.keys())));
    }
    return id;
  }

  /** Returns the id of a repair of one window, on a true plan's route and with its terms. */
  Bytes publishRepair(Plan real, Window window, List<RosterEntry> roster, int floor) {
    return publish(
        real.route(),
        -1000 - ++plans,
        window,
        real.disclosure(),
        real.filter(),
        roster,
        floor,
        real.colluders(),
        real.setup().thirdParties().map(Committee::certificates).orElse(List.of()),
        real.recipient());
  }

  /** All requests and sets that it writes meanwhile have this number. */
  void inAttempt(int number, Runnable lies) {
    attempt = number;
    lies.run();
    attempt = 0;
  }

  /** Shows seals for a seat, under the key of this plan or of another. */
  void request(Bytes plan, int member, Window window, Evidence seals, Bytes keyOfPlan) {
    stage.mishaps().onLie(window);
    Cast.Person owner = holder(stage.wire().rosters.get(plan).get(member));
    Request request =
        new Request(
            plan,
            stage.wire().plans.get(plan).route(),
            owner.id(),
            window,
            member,
            seals.epoch(),
            seals.chain(),
            seals.marks(),
            seals.links(),
            SummedCounts.areNeeded(stage.wire().plans.get(plan)) ? seals.counts() : null,
            attempt);
    to(
        owner.host(),
        RequestBatch.FORMAT.encodeTagged(
            RequestBatch.of(List.of(request)), channel(keyOfPlan, owner)::hmac));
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
      showToTrustees(plan, window, members, hosts);
      return;
    }
    Bytes set = Bytes.of(members.toByteArray());
    byte[] covered =
        Broadcast.Members.authenticatedBytes(
            new Broadcast.Members(plan, window, set, List.of(), Bytes.EMPTY, attempt).setHash());
    for (Cast.Person owner : stage.cast().owners) {
      if (hosts.test(owner.host())) {
        Bytes tag = Bytes.of(channel(plan, owner).hmac(covered, covered.length));
        List<Broadcast.MemberTag> tags = List.of(new Broadcast.MemberTag(owner.id(), tag));
        to(
            owner.host(),
            Broadcast.FORMAT.encode(
                new Broadcast.Members(plan, window, set, tags, Bytes.EMPTY, attempt)));
      }
    }
  }

  /** A member without a token is left out, or gets a copy of another's descriptor. */
  private void showToTrustees(Bytes plan, Window window, BitSet members, IntPredicate trustees) {
    Map<Integer, Descriptor> made =
        stage.wire().descriptors.getOrDefault(new Wire.Slot(plan, window.start()), Map.of());
    List<Descriptor> set = new ArrayList<>();
    for (int member : members.stream().toArray()) {
      if (made.containsKey(member)) {
        set.add(made.get(member));
      } else if (!set.isEmpty() && stage.scheduler().dice.chance(0.3)) {
        set.add(
            new Descriptor(
                List.of(member), set.get(0).salt(), set.get(0).tags(), Bytes.EMPTY, Bytes.EMPTY));
      }
    }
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

  private MacKey channel(Bytes plan, Cast.Person owner) {
    return MacKey.of(Channel.key(service.agreement(owner.keys()), plan, owner.id()));
  }

  private Cast.Person holder(RosterEntry entry) {
    return stage.cast().holderOf(entry.certificate());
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
