package io.zeph.controller.internal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.Delegation;
import io.zeph.shared.internal.message.Link;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.SummedCounts;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The transformer's side of one plan, which does whatever a test says. */
public final class Server {
  private final Deployment deployment;
  final Plan plan;
  final Bytes id;
  final List<RosterEntry> roster;

  /** That of all requests and sets from now on. */
  int attempt;

  private final Column column;
  private final List<PublicKeys> parties;
  private final List<Bytes> controllers;
  private final Map<Bytes, MacKey> channels = new HashMap<>();

  Server(
      Deployment deployment,
      Plan plan,
      Column column,
      List<RosterEntry> roster,
      List<Identity> owners) {
    this.deployment = deployment;
    this.plan = plan;
    this.id = plan.id();
    this.column = column;
    this.roster = roster;
    this.parties =
        IntStream.range(0, roster.size())
            .mapToObj(
                member -> Delegation.partyOf(owners.get(member), roster.get(member).delegation()))
            .toList();
    this.controllers = parties.stream().map(PublicKeys::id).toList();
  }

  /** The signed plan, then its roster in chunks of two. */
  public List<byte[]> announcement() {
    Bytes encoded = Bytes.of(Plan.FORMAT.encode(plan));
    Bytes signature = deployment.service.sign(Broadcast.SignedPlan.LABEL, encoded);
    List<Broadcast> parts = new ArrayList<>(List.of(new Broadcast.SignedPlan(encoded, signature)));
    for (int first = 0; first < roster.size(); first += 2) {
      parts.add(
          Broadcast.RosterChunk.signed(
              id,
              first,
              roster.subList(first, Math.min(roster.size(), first + 2)),
              deployment.service));
    }
    return parts.stream().map(Broadcast.FORMAT::encode).toList();
  }

  /** What controllers get in place of the roster, if the plan has trustees. */
  byte[] assignment() {
    List<Broadcast.RosterMember> members =
        local()
            .mapToObj(
                m ->
                    new Broadcast.RosterMember(
                        m,
                        controllers.get(m),
                        roster.get(m).stream(),
                        roster.get(m).counted(),
                        Bytes.EMPTY))
            .toList();
    return Broadcast.FORMAT.encode(
        Broadcast.Assignment.signed(
            Bytes.of(Plan.FORMAT.encode(plan)), members, List.of(), deployment.service));
  }

  byte[] retirement(PrivateKeys signer) {
    return Broadcast.FORMAT.encode(
        new Broadcast.Retire(id, signer.sign(Broadcast.Retire.LABEL, id)));
  }

  Device device(int member) {
    return deployment.devices.get(roster.get(member).stream());
  }

  MacKey channel(int member) {
    return channels.computeIfAbsent(
        controllers.get(member),
        controller ->
            MacKey.of(Channel.key(deployment.service.agree(parties.get(member)), id, controller)));
  }

  public byte[] request(int member, Window window) {
    return request(member, window, device(member).marks(window), List.of());
  }

  byte[] request(int member, Window window, List<Mark> marks, List<Link> links) {
    return request(member, window, marks, links, counts(member, window));
  }

  /** What an honest shard sends, when the device has the one reading that {@link #open} assumes. */
  @Nullable SummedCounts counts(int member, Window window) {
    return SummedCounts.areNeeded(plan) && device(member).credentials.provesCounts()
        ? device(member).counts(column, window, 1, 10 + member)
        : null;
  }

  byte[] request(
      int member,
      Window window,
      List<Mark> marks,
      List<Link> links,
      @Nullable SummedCounts counts) {
    int epoch = device(member).credentials.epoch();
    return RequestBatch.FORMAT.encodeTagged(
        RequestBatch.of(
            List.of(
                new Request(
                    id,
                    plan.route(),
                    controllers.get(member),
                    window,
                    member,
                    epoch,
                    Device.CHAIN,
                    marks,
                    links,
                    counts,
                    attempt))),
        channel(member)::hmac);
  }

  /** One for each stream that has a device here. */
  List<byte[]> requests(Window window) {
    return local().mapToObj(member -> request(member, window)).toList();
  }

  /** Addressed to all local controllers. */
  Broadcast.Members set(Window window, int... members) {
    BitSet set = new BitSet();
    Arrays.stream(members).forEach(set::set);
    return set(window, Bytes.of(set.toByteArray()));
  }

  Broadcast.Members set(Window window, Bytes bits) {
    byte[] tagged =
        Broadcast.Members.authenticatedBytes(
            new Broadcast.Members(id, window, bits, List.of(), Bytes.EMPTY, attempt).setHash());
    List<Broadcast.MemberTag> tags =
        local()
            .mapToObj(
                m ->
                    new Broadcast.MemberTag(
                        controllers.get(m), Bytes.of(channel(m).hmac(tagged, tagged.length))))
            .toList();
    return new Broadcast.Members(id, window, bits, tags, Bytes.EMPTY, attempt);
  }

  public byte[] members(Window window, int... members) {
    return Broadcast.FORMAT.encode(set(window, members));
  }

  int[] everyone() {
    return IntStream.range(0, roster.size()).toArray();
  }

  Sent ask(Window window) {
    return deployment.send(requests(window));
  }

  /** What the first stream's controller says to a request. */
  String verdict(Window window) {
    return String.join(",", deployment.send(request(0, window)).verdicts());
  }

  Sent fix(Window window, int... members) {
    return deployment.send(members(window, members));
  }

  /** Runs a window for the whole roster. */
  Sent run(Window window) {
    ask(window);
    return fix(window, everyone());
  }

  /** Adds the tokens to the ciphertexts, when member i has one reading of {@code 10 + i}. */
  long[] open(Window window, List<Token> tokens, int... members) {
    long[] output = new long[plan.disclosure().outputWidth()];
    for (int member : members) {
      long[] ciphertext = device(member).encrypt(column, window, 1, 10 + member);
      plan.disclosure().openings().get(0).addRows(ciphertext, 0, output, 0);
    }
    for (Token token : tokens) {
      Arrays.setAll(output, i -> output[i] + token.values().array()[i]);
    }
    return output;
  }

  long[] result(Window window) {
    return open(window, run(window).tokens(), everyone());
  }

  private IntStream local() {
    return Arrays.stream(everyone()).filter(member -> device(member) != null);
  }
}
