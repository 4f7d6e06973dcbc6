package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Holds each token against the owners' true policies, and against all tokens before it. */
final class TokenAudit {
  private record Answer(Bytes plan, long start, Bytes controller) {}

  record Spending(
      Oracle.Source stream,
      Plan plan,
      String attribute,
      Window window,
      boolean exact,
      boolean hidOthers,
      long epsilonMicros) {}

  /** An owner who has answered a set. */
  private record Vote(Token token, int floor, boolean hidesOthers) {}

  /** A token for trustees, and what its owner's true policies ask of a set with it. */
  record Masked(
      MaskedToken token, Cast.Person owner, Bytes descriptorHash, int floor, boolean hidesOthers) {}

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
      Refusal refusal = ReadyBatch.FORMAT.decodeTagged(message).refusal();
      if (refusal != null) {
        stage.scheduler().count("refused: " + refusal.code());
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

  private void check(Token token, Wire.Announced set) {
    long[] ciphertexts = new long[stage.cast().schema.width()];
    Set<Rule> rules =
        checkStreams(
            token.party(),
            set,
            ownersOf(set).filter(Cast.Person::isCertified).count(),
            ciphertexts);
    int floor = floorOf(rules);
    Invariant.FLOOR_HOLDS.require(
        floor == 0 || !stage.scheduler().withTrustees,
        () -> "a pairwise token of an owner who chose trustees");
    Invariant.FLOOR_HOLDS.require(
        floor == 0 || !opens(token.values().array(), ciphertexts),
        () -> "a token opens its owner's readings without any other");
    Invariant.ONLY_THE_RECIPIENT_OPENS.require(
        stage.recipient() == null || token.sealedPad().length() > 0, () -> "a token is not sealed");
    vote(token, set, new Vote(token, floor, !rules.equals(EnumSet.of(Rule.PUBLIC))));
  }

  private void onMaskedToken(MaskedToken token) {
    Wire.Slot slot = new Wire.Slot(token.plan(), token.windowStart());
    int member = token.descriptor().members().get(0);
    Masked earlier = masked(slot, member);
    Invariant.RELEASED_ONCE.require(
        earlier == null || earlier.token().equals(token), () -> "a second, different " + token);
    stage.scheduler().count(earlier == null ? "masked tokens" : "masked tokens resent");
    if (earlier != null) {
      return;
    }
    Plan plan = stage.wire().plans.get(token.plan());
    Window window = plan.disclosure().windows().at(token.windowStart());
    RosterEntry entry = stage.wire().rosters.get(token.plan()).get(member);
    Cast.Person owner = stage.cast().holderOf(entry.certificate());
    Wire.Announced alone =
        new Wire.Announced(
            new Broadcast.Members(token.plan(), window, Bytes.EMPTY, List.of()),
            plan,
            Map.of(member, entry),
            stage.scheduler().now());
    long[] ciphertexts = new long[stage.cast().schema.width()];
    // A controller can only hold the plan's floor against its policies. The trustees count.
    Set<Rule> rules = checkStreams(token.party(), alone, plan.floor(), ciphertexts);
    Bytes hash =
        token.descriptor().hash(token.plan(), window, same -> entry.leaf(owner.name(), owner.id()));
    Masked made =
        new Masked(token, owner, hash, floorOf(rules), !rules.equals(EnumSet.of(Rule.PUBLIC)));
    masked.computeIfAbsent(slot, unused -> new HashMap<>()).put(member, made);
    stage
        .wire()
        .descriptors
        .computeIfAbsent(slot, unused -> new HashMap<>())
        .put(member, token.descriptor());
    if (made.floor() > 0 || stage.recipient() != null) {
      checkMasks(made, plan, ciphertexts);
    }
  }

  /** All trustees but one that the owner named take their masks off. */
  private void checkMasks(Masked made, Plan plan, long[] ciphertexts) {
    List<Cast.Notary> listed =
        stage.cast().trustees.stream()
            .filter(
                each ->
                    plan.setup()
                        .thirdParties()
                        .orElseThrow()
                        .certificates()
                        .contains(each.certificate()))
            .toList();
    List<Cast.Notary> trusted =
        listed.stream().filter(each -> made.owner().trusted().contains(each.name())).toList();
    Invariant.ONLY_THE_SET_OPENS.require(
        !trusted.isEmpty(), () -> made.owner().name() + " trusts none of the plan's trustees");
    Invariant.ONLY_THE_SET_OPENS.require(
        Set.copyOf(plan.setup().thirdParties().orElseThrow().certificates()).size()
            == plan.setup().thirdParties().orElseThrow().certificates().size(),
        () -> "a token has one mask twice, which leaves its lowest bits open");
    for (Cast.Notary honest : trusted) {
      long[] values = made.token().values().array().clone();
      listed.stream()
          .filter(each -> !each.equals(honest))
          .forEach(
              each ->
                  each.key(made.owner(), made.token().plan())
                      .subtractMask(made.descriptorHash(), values));
      Invariant.ONLY_THE_SET_OPENS.require(
          !opens(values, ciphertexts), () -> "a token opens without " + honest.name());
    }
  }

  /** Checks a controller's streams in a set, adds up their ciphertexts, and returns their rules. */
  private Set<Rule> checkStreams(
      Bytes controller, Wire.Announced set, long population, long[] ciphertexts) {
    Invariant.ONLY_THE_RECIPIENT_OPENS.require(
        Objects.equals(stage.recipient(), set.plan().recipient()),
        () -> "a token for another recipient");
    Set<Rule> rules = EnumSet.noneOf(Rule.class);
    set.members()
        .forEach(
            (member, entry) -> {
              if (stage.cast().holderOf(entry.certificate()).id().equals(controller)) {
                Oracle.Source stream = stage.oracle().stream(entry.stream());
                Invariant.FLOOR_HOLDS.require(
                    stream != null && stream.owner().id().equals(controller),
                    () -> "a token for another's stream " + entry.stream());
                Set<Rule> own = stage.oracle().rulesOver(stream, set.message().window().start());
                checkFilter(stream, set);
                if (own.contains(Rule.SHIFTED)) {
                  stage.wire().shifted.add(set.slot());
                }
                own.forEach(rule -> checkRule(rule, stream, set, population));
                attributesOf(set.plan()).forEach(name -> spend(stream, name, own, set));
                addLine(stream, member, set, ciphertexts);
                rules.addAll(own);
              }
            });
    return rules;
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
        .anyMatch(word -> Math.abs((word + token[0]) >> PadAudit.PLAINTEXT_BITS) <= 1);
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
  private void vote(Token token, Wire.Announced set, Vote vote) {
    List<Vote> all = votes.computeIfAbsent(token.setHash(), unused -> new ArrayList<>());
    all.add(vote);
    long hiding = all.stream().filter(Vote::hidesOthers).count();
    if (all.size() < ownersOf(set).filter(Cast.Person::isCertified).count()) {
      return;
    }
    Invariant.FLOOR_HOLDS.require(
        all.stream().allMatch(each -> each.floor() <= hiding),
        () -> "public streams fill the floor of " + set.message());
    if (set.plan().holderBits() > 0 && stage.recipient() == null) {
      checkBits(set, all);
    }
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

  /** Adds up the records between the seals that the controller was shown. */
  private void addLine(Oracle.Source stream, int member, Wire.Announced set, long[] sum) {
    Window window = set.message().window();
    List<Request> shown =
        stage.wire().requests.getOrDefault(set.slot(), Set.of()).stream()
            .filter(request -> request.member() == member)
            .toList();
    Invariant.HOLDERS_STAY_HIDDEN.require(
        shown.isEmpty()
            || shown.stream().anyMatch(each -> !stage.wire().falseCounts.contains(each.counts())),
        () -> "%s has answered on false counts".formatted(stream.name()));
    for (Request request : shown) {
      List<Node> nodes = request.marks().stream().map(Mark::node).toList();
      Node last = nodes.get(nodes.size() - 1);
      if (last.tick() * Cast.TICK == window.end()) {
        List<CipherRecord> line =
            stage.wire().lineTo(stream.name(), last, window.start() / Cast.TICK);
        List<Node> tails = line.stream().map(record -> record.tail().node()).toList();
        if (tails.containsAll(nodes.subList(0, nodes.size() - 1))) {
          line.forEach(record -> Arrays.setAll(sum, i -> sum[i] + record.values().array()[i]));
          return;
        }
      }
    }
    Invariant.TOKEN_OPENS_ONE_CHAIN.require(
        false, () -> "no line of %s joins the seals of %s".formatted(stream.name(), window));
  }

  private Stream<Cast.Person> ownersOf(Wire.Announced set) {
    return set.members().values().stream()
        .map(RosterEntry::certificate)
        .map(stage.cast()::holderOf)
        .distinct();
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
