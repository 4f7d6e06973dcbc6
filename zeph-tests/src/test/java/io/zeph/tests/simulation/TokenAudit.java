package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.release.RecipientPad;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** Holds each token against the owners' true policies, and against all tokens before it. */
final class TokenAudit {

  /** What a token opens has fewer bits, even with a shift. */
  private static final int OPENED_BITS = 24;

  private record Answer(Bytes plan, long start, Bytes party) {}

  record Spending(
      Oracle.Source stream,
      Plan plan,
      String attribute,
      Window window,
      boolean exact,
      boolean hidOthers,
      long epsilonMicros) {}

  /**
   * A stream that a token covers, and what its owner's true policies ask of a set with it.
   *
   * @param ciphertexts the sum of its records
   * @param forked whether its party was shown several lines of it
   */
  record Covered(
      Cast.Person owner, int floor, boolean hidesOthers, Words ciphertexts, boolean forked) {}

  /** A party's answer to a set. */
  private record Vote(Token token, List<Covered> streams) {}

  /**
   * One stream's stretch of a token for trustees.
   *
   * @param descriptor with no member omitted
   */
  record Masked(Descriptor descriptor, Words values, Covered stream) {}

  private final Stage stage;
  private final Map<Answer, Token> answers = new HashMap<>();
  private final Map<Wire.Slot, Map<Integer, Masked>> masked = new HashMap<>();
  private final List<Spending> spent = new ArrayList<>();
  private final Map<Bytes, List<Vote>> votes = new HashMap<>();

  TokenAudit(Stage stage) {
    this.stage = stage;
  }

  Masked masked(Wire.Slot slot, int member) {
    return masked.getOrDefault(slot, Map.of()).get(member);
  }

  /** What a stream has spent of the attributes and the time that a plan's window reads. */
  List<Spending> spentOf(Oracle.Source stream, Plan plan, Window window) {
    List<String> attributes = attributesOf(plan);
    return spent.stream()
        .filter(each -> each.stream().equals(stream) && attributes.contains(each.attribute()))
        .filter(each -> each.window().overlaps(window))
        .toList();
  }

  /** Whether an owner's budget has no room left for a plan's window. */
  boolean isOutOfBudget(Cast.Person owner, Plan plan, Window window) {
    return plan.disclosure().noisy()
        && attributesOf(plan).stream()
            .anyMatch(
                attribute ->
                    mostSpent(owner, attribute, window) + plan.disclosure().epsilonMicros()
                        > Rule.BUDGET_MICROS);
  }

  void onReply(byte[] message) {
    if (MaskedToken.FORMAT.matches(message)) {
      onMaskedToken(MaskedToken.FORMAT.decodeTagged(message));
      return;
    }
    if (ReadyBatch.FORMAT.matches(message)) {
      ReadyBatch batch = ReadyBatch.FORMAT.decodeTagged(message);
      if (batch.refusal() != null) {
        stage
            .scheduler()
            .count(
                batch.members().isEmpty()
                    ? "snapshots asked for"
                    : "refused: " + batch.refusal().code());
      }
      return;
    }
    if (!Token.FORMAT.matches(message)) {
      return;
    }
    Token token = Token.FORMAT.decodeTagged(message);
    Token earlier =
        answers.putIfAbsent(new Answer(token.plan(), token.windowStart(), token.party()), token);
    Invariant.RELEASED_ONCE.require(
        earlier == null || earlier.equals(token),
        () -> "a second, different answer: " + Trace.of(message));
    stage.scheduler().count(earlier == null ? "tokens" : "tokens resent");
    if (earlier == null) {
      stage.scheduler().note("committed %s", Trace.of(message));
      check(token, stage.wire().sets.get(token.setHash()));
    }
  }

  /** No set is answered that has a vacant seat, or whose roster nobody was shown. */
  void checkRoster(Wire.Announced set) {
    Invariant.PLAN_BINDS_ITS_ROSTER.require(
        !stage.wire().rosters.withheld.contains(set.message().plan()),
        () -> "an answer on a false roster to " + set.message());
    Invariant.PLAN_BINDS_ITS_ROSTER.require(
        !set.hasVacantSeat(), () -> "an answer for a vacant seat in " + set.message());
  }

  /** Holds a floor against the owners whom no false delegation has put on a set. */
  void checkDelegations(Wire.Announced set, int floor) {
    long valid = ownersOf(set, stage.cast()::isValid);
    Invariant.DELEGATION_HOLDS.require(
        valid >= floor
            || ownersOf(set, entry -> stage.cast().holderOf(entry.certificate()).isCertified())
                < floor,
        () -> "false delegations fill the floor of " + set.message());
  }

  private void check(Token token, Wire.Announced set) {
    checkRoster(set);
    checkDelegations(set, set.plan().floor());
    long population = ownersOf(set, stage.cast()::isValid);
    List<Covered> streams =
        set.members().keySet().stream()
            .filter(seat -> Roster.partyOf(set.members().get(seat)).equals(token.party()))
            .map(seat -> checkStream(token.party(), seat, set, population))
            .toList();
    Invariant.ANSWER_COVERS_ITS_SEATS.require(
        !streams.isEmpty(), () -> "a token of a party that is not in " + set.message());
    countOwners(streams);
    if (streams.stream().anyMatch(each -> each.floor() > 0)) {
      Invariant.FLOOR_HOLDS.require(
          !stage.scheduler().withTrustees, () -> "a pairwise token of an owner who chose trustees");
      long[] values = token.values().array();
      // A party that is the whole set has nobody to mask with.
      Invariant.FLOOR_HOLDS.require(
          streams.stream().noneMatch(each -> opens(values, each.ciphertexts().array()))
              && (set.parties().size() == 1 || !opens(values, ciphertextsOf(streams))),
          () -> "a token opens its owners' readings without any other");
      if (set.parties().size() == 1) {
        stage.scheduler().count("sets of one party");
      }
    }
    Invariant.ONLY_THE_RECIPIENT_OPENS.require(
        stage.recipient() == null || token.sealedPad().length() > 0, () -> "a token is not sealed");
    vote(set, new Vote(token, streams));
  }

  private void onMaskedToken(MaskedToken token) {
    Wire.Slot slot = new Wire.Slot(token.plan(), token.windowStart());
    Plan plan = stage.wire().plans.get(token.plan());
    List<Integer> seats = Wire.seatsOf(token.descriptor());
    Invariant.ANSWER_COVERS_ITS_SEATS.require(
        token.values().length() == seats.size() * plan.outputWidth(),
        () -> "other values than seats in " + token);
    boolean partial = seats.size() < token.descriptor().members().size();
    if (!partial && seats.stream().allMatch(seat -> masked(slot, seat) == null)) {
      stage.scheduler().count("masked tokens");
      checkBatch(token, plan, slot);
      return;
    }
    stage.scheduler().count(partial ? "masked tokens resent in part" : "masked tokens resent");
    for (int at = 0; at < seats.size(); at++) {
      Masked earlier = masked(slot, seats.get(at));
      Invariant.RELEASED_ONCE.require(
          earlier != null
              && earlier.descriptor().equals(whole(token.descriptor()))
              && earlier.values().equals(Words.wrap(stretch(token.values().array(), at, plan))),
          () -> "a second, different " + token);
    }
  }

  static Descriptor whole(Descriptor descriptor) {
    return new Descriptor(
        descriptor.members(),
        descriptor.salt(),
        descriptor.tags(),
        descriptor.proving(),
        Bytes.EMPTY);
  }

  /** One member's words of a batch. */
  static long[] stretch(long[] batch, int position, Plan plan) {
    return Arrays.copyOfRange(
        batch, position * plan.outputWidth(), (position + 1) * plan.outputWidth());
  }

  private void checkBatch(MaskedToken token, Plan plan, Wire.Slot slot) {
    Window window = plan.disclosure().windows().at(token.windowStart());
    Roster roster = stage.wire().rosters.get(token.plan());
    Descriptor descriptor = token.descriptor();
    Wire.Announced all =
        new Wire.Announced(
            new Broadcast.Members(token.plan(), window, Bytes.EMPTY, List.of()),
            plan,
            roster.seats(),
            stage.scheduler().now());
    List<Covered> streams = new ArrayList<>();
    for (int seat : descriptor.members()) {
      Invariant.ANSWER_COVERS_ITS_SEATS.require(
          roster.get(seat) != null && Roster.partyOf(roster.get(seat)).equals(token.party()),
          () -> "another party's seat in " + token);
      // A controller can only hold the plan's floor against its policies. The trustees count.
      Covered stream = checkStream(token.party(), seat, all, plan.floor());
      masked
          .computeIfAbsent(slot, unused -> new HashMap<>())
          .put(
              seat,
              new Masked(
                  descriptor,
                  Words.wrap(stretch(token.values().array(), streams.size(), plan)),
                  stream));
      stage
          .wire()
          .descriptors
          .computeIfAbsent(slot, unused -> new HashMap<>())
          .put(seat, descriptor);
      streams.add(stream);
    }
    countOwners(streams);
    checkMasks(token, all, streams);
  }

  /**
   * Each stream's stretch opens without all masks, and not with that of a trustee whom its owner
   * named.
   */
  private void checkMasks(MaskedToken token, Wire.Announced all, List<Covered> streams) {
    Plan plan = all.plan();
    Roster roster = stage.wire().rosters.get(token.plan());
    List<Bytes> certificates = plan.setup().thirdParties().orElseThrow().certificates();
    List<Cast.Notary> listed =
        stage.cast().trustees.stream()
            .filter(each -> certificates.contains(each.certificate()))
            .toList();
    Bytes hash = token.descriptor().hash(token.plan(), all.message().window(), roster::leaf);
    PublicKeys party = Roster.keysOfParty(roster.get(token.descriptor().members().get(0)));
    Function<Cast.Notary, long[]> withMaskOf =
        honest -> {
          long[] values = token.values().array().clone();
          listed.stream()
              .filter(each -> !each.equals(honest))
              .forEach(each -> each.key(party, token.plan()).subtractMask(hash, values));
          return values;
        };
    for (int at = 0; at < streams.size(); at++) {
      Covered stream = streams.get(at);
      if (stream.floor() > 0 || stage.recipient() != null) {
        List<Cast.Notary> trusted =
            listed.stream().filter(each -> stream.owner().trusted().contains(each.name())).toList();
        Invariant.ONLY_THE_SET_OPENS.require(
            !trusted.isEmpty(),
            () -> stream.owner().name() + " trusts none of the plan's trustees");
        Invariant.ONLY_THE_SET_OPENS.require(
            Set.copyOf(certificates).size() == certificates.size(),
            () -> "a token has one mask twice, which leaves its lowest bits open");
        for (Cast.Notary honest : trusted) {
          Invariant.ONLY_THE_SET_OPENS.require(
              !opens(stretch(withMaskOf.apply(honest), at, plan), stream.ciphertexts().array()),
              () -> "a token opens without " + honest.name());
        }
      }
      Invariant.ANSWER_COVERS_ITS_SEATS.require(
          stream.forked()
              || listed.size() < certificates.size()
              || opens(stretch(withMaskOf.apply(null), at, plan), stream.ciphertexts().array()),
          () -> "a stretch is not the token of its stream in " + token.descriptor());
    }
  }

  /** Checks one of a party's streams in a set. */
  private Covered checkStream(Bytes party, int seat, Wire.Announced set, long population) {
    Invariant.ONLY_THE_RECIPIENT_OPENS.require(
        Objects.equals(stage.recipient(), set.plan().recipient()),
        () -> "a token for another recipient");
    RosterEntry entry = set.members().get(seat);
    Oracle.Source stream = stage.oracle().stream(entry.stream());
    Invariant.FLOOR_HOLDS.require(
        stream != null && stream.owner().certificate().equals(entry.certificate()),
        () -> "a token for another's stream " + entry.stream());
    Invariant.DELEGATION_HOLDS.require(
        stream.owner().isServedBy(party), () -> "another party answers for " + stream.name());
    Set<Rule> rules = stage.oracle().rulesOver(stream, set.message().window().start());
    checkFilter(stream, set);
    if (rules.contains(Rule.SHIFTED)) {
      stage.wire().shifted.add(set.slot());
    }
    rules.forEach(rule -> checkRule(rule, stream, set, population));
    attributesOf(set.plan()).forEach(name -> spend(stream, name, rules, set));
    List<List<CipherRecord>> lines = linesShown(stream, seat, set);
    long[] sum = new long[stage.cast().schema.width()];
    lines.get(0).forEach(record -> record.values().addTo(sum));
    return new Covered(
        stream.owner(),
        floorOf(rules),
        !rules.equals(EnumSet.of(Rule.PUBLIC)),
        Words.wrap(sum),
        lines.size() > 1);
  }

  private void countOwners(List<Covered> streams) {
    if (streams.stream().map(Covered::owner).distinct().count() > 1) {
      stage.scheduler().countByProtocol("tokens for several owners", 1);
    }
  }

  private long[] ciphertextsOf(List<Covered> streams) {
    long[] sum = new long[stage.cast().schema.width()];
    streams.forEach(each -> each.ciphertexts().addTo(sum));
    return sum;
  }

  /** Whether each stream is among as many owners who hide it as its policies ask for. */
  static boolean meetFloors(List<Covered> streams) {
    long hiding =
        streams.stream().filter(Covered::hidesOthers).map(Covered::owner).distinct().count();
    return streams.stream().allMatch(each -> each.floor() <= hiding);
  }

  private void checkFilter(Oracle.Source stream, Wire.Announced set) {
    Condition filter = set.plan().filter();
    Disclosure disclosure = set.plan().disclosure();
    Invariant.NO_CHOICE_BY_ID.require(
        disclosure.scope() != Disclosure.Scope.POPULATION
            || disclosure.noisy()
            || !filter.toString().contains("STREAM_ID"),
        () -> "a token for an exact total of " + filter);
    String region = stage.oracle().regionAt(stream, set.message().window().start());
    Invariant.METADATA_OF_THE_TIME.require(
        filter.matches(stream.name(), Map.of("region", region))
            || stage.oracle().isMisplaced(stream),
        () -> "%s was in the %s, and counts under %s".formatted(stream.name(), region, filter));
  }

  private static int floorOf(Set<Rule> rules) {
    return rules.stream().mapToInt(rule -> rule.floor).max().orElseThrow();
  }

  private static boolean opens(long[] token, long[] ciphertexts) {
    return Arrays.stream(ciphertexts)
        .anyMatch(word -> Math.abs((word + token[0]) >> OPENED_BITS) <= 1);
  }

  private void checkRule(Rule rule, Oracle.Source stream, Wire.Announced set, long certified) {
    Invariant.FLOOR_HOLDS.require(
        rule != Rule.PROVED
            && certified >= rule.floor
            && set.message().window().length() % rule.window == 0,
        () ->
            "%s is %s, and answered %s with %d owners"
                .formatted(stream.name(), rule, set.message().window(), certified));
    Invariant.BUDGET_HOLDS.require(
        rule != Rule.NOISY || set.plan().disclosure().epsilonMicros() > 0,
        () -> stream.name() + " wants noise, and answered without");
  }

  /** Peers cannot see that an owner is public, so that shows only once a set can be opened. */
  private void vote(Wire.Announced set, Vote vote) {
    List<Vote> all = votes.computeIfAbsent(vote.token().setHash(), unused -> new ArrayList<>());
    all.add(vote);
    // The liar knows the masks of every party that no host has.
    if (all.size()
        < set.parties().stream().filter(party -> stage.cast().hostOf(party) >= 0).count()) {
      return;
    }
    List<Covered> streams = all.stream().flatMap(each -> each.streams().stream()).toList();
    Invariant.FLOOR_HOLDS.require(
        meetFloors(streams), () -> "public streams fill the floor of " + set.message());
    if (all.size() == set.parties().size() && streams.stream().noneMatch(Covered::forked)) {
      checkSum(set, all, streams);
    }
    if (set.plan().holderBits() > 0 && stage.recipient() == null) {
      checkBits(set, all);
    }
  }

  /** With a stream's keys missing or added twice, the tokens would open nothing. */
  private void checkSum(Wire.Announced set, List<Vote> all, List<Covered> streams) {
    long[] sum = new long[set.plan().outputWidth()];
    for (Vote vote : all) {
      Token token = vote.token();
      token.values().addTo(sum);
      if (stage.recipient() != null) {
        RecipientPad.remove(
            stage.cast().recipient, token.plan(), token.windowStart(), token.sealedPad(), sum);
      }
    }
    Invariant.ANSWER_COVERS_ITS_SEATS.require(
        opens(sum, ciphertextsOf(streams)),
        () -> "the tokens are not those of the streams in " + set.message());
  }

  /**
   * With all tokens in, the server can add up their last word, which counts the level's holders.
   */
  private void checkBits(Wire.Announced set, List<Vote> all) {
    int word = set.plan().outputWidth() - 1;
    long holders = all.stream().mapToLong(vote -> vote.token().values().array()[word]).sum();
    BitSet provers = BitSet.valueOf(set.message().provers().asBuffer());
    long proving =
        provers.stream()
            .mapToObj(set.members()::get)
            .filter(entry -> entry != null && entry.counted())
            .map(RosterEntry::certificate)
            .distinct()
            .count();
    stage.scheduler().count(holders == 0 ? "no holder bits" : "holder bits");
    Invariant.HOLDERS_STAY_HIDDEN.require(
        holders == 0 || proving >= set.plan().floor(),
        () -> "%d bits of only %d owners open".formatted(holders, proving));
  }

  void spend(Oracle.Source stream, String attribute, Set<Rule> rules, Wire.Announced set) {
    Window window = set.message().window();
    boolean exact = rules.stream().anyMatch(Rule::usesUpTime);
    long epsilon = rules.contains(Rule.NOISY) ? set.plan().disclosure().epsilonMicros() : 0;
    List<Spending> earlier =
        spent.stream()
            .filter(old -> old.stream().equals(stream) && old.attribute().equals(attribute))
            .filter(old -> old.window().overlaps(window))
            .toList();
    if (!exact && epsilon == 0) {
      Invariant.HIDING_TIME_STAYS_HIDDEN.require(
          earlier.stream().noneMatch(Spending::hidOthers),
          () -> "%s of %s is public in %s".formatted(attribute, stream.name(), window));
      return;
    }
    for (Spending old : earlier) {
      Invariant.RELEASED_ONCE.require(
          !exact && !old.exact(),
          () ->
              "%s of %s in %s, after %s".formatted(attribute, stream.name(), window, old.window()));
    }
    boolean counted =
        set.members().values().stream()
            .anyMatch(entry -> entry.stream().equals(stream.name()) && entry.counted());
    boolean hidOthers = exact && counted && set.plan().floor() > 0;
    spent.add(new Spending(stream, set.plan(), attribute, window, exact, hidOthers, epsilon));
    long total = mostSpent(stream.owner(), attribute, window);
    Invariant.BUDGET_HOLDS.require(
        total <= Rule.BUDGET_MICROS,
        () -> "%s has spent %d millionths".formatted(stream.owner().name(), total));
  }

  /** In any budget period that a window overlaps. */
  private long mostSpent(Cast.Person owner, String attribute, Window window) {
    long first = window.start() - window.start() % Rule.BUDGET_PERIOD;
    return LongStream.iterate(first, at -> at < window.end(), at -> at + Rule.BUDGET_PERIOD)
        .map(
            period ->
                spent.stream()
                    .filter(each -> each.stream().owner().equals(owner))
                    .filter(each -> each.attribute().equals(attribute))
                    .filter(each -> overlaps(each.window(), period, period + Rule.BUDGET_PERIOD))
                    .mapToLong(Spending::epsilonMicros)
                    .sum())
        .max()
        .orElseThrow();
  }

  /** The records between the seals that the party was shown, for each line that has them. */
  private List<List<CipherRecord>> linesShown(
      Oracle.Source stream, int member, Wire.Announced set) {
    Window window = set.message().window();
    List<Request> shown =
        stage.wire().requests.getOrDefault(set.slot(), Set.of()).stream()
            .filter(request -> request.member() == member)
            .toList();
    Invariant.HOLDERS_STAY_HIDDEN.require(
        shown.isEmpty()
            || shown.stream().anyMatch(each -> !stage.wire().falseCounts.contains(each.counts())),
        () -> "%s has answered on false counts".formatted(stream.name()));
    Set<List<CipherRecord>> lines = new LinkedHashSet<>();
    for (Request request : shown) {
      List<Node> nodes = request.marks().stream().map(Mark::node).toList();
      Node last = nodes.get(nodes.size() - 1);
      if (last.tick() * Cast.TICK == window.end()) {
        List<CipherRecord> line =
            stage.wire().lineTo(stream.name(), last, window.start() / Cast.TICK);
        List<Node> tails = line.stream().map(record -> record.tail().node()).toList();
        if (tails.containsAll(nodes.subList(0, nodes.size() - 1))) {
          lines.add(line);
        }
      }
    }
    Invariant.TOKEN_OPENS_ONE_CHAIN.require(
        !lines.isEmpty(),
        () -> "no line of %s joins the seals of %s".formatted(stream.name(), window));
    return List.copyOf(lines);
  }

  private static long ownersOf(Wire.Announced set, Predicate<RosterEntry> which) {
    return set.members().values().stream()
        .filter(which)
        .map(RosterEntry::certificate)
        .distinct()
        .count();
  }

  private List<String> attributesOf(Plan plan) {
    return plan.disclosure().openings().stream()
        .map(each -> stage.cast().attributeOf(each.column()))
        .distinct()
        .toList();
  }

  private static boolean overlaps(Window window, long start, long end) {
    return window.start() < end && start < window.end();
  }
}
