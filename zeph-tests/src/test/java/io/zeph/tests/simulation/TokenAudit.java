package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.Ready;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.RosterEntry;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Holds each token against the owners' true policies, and against all tokens before it. */
final class TokenAudit {
  private record Answer(Bytes plan, long start, Bytes controller) {}

  private record Spending(
      Oracle.Source stream, String attribute, Window window, boolean exact, long epsilonMicros) {}

  /** An owner who has answered a set. */
  private record Vote(int floor, boolean hidesOthers) {}

  private final Stage stage;
  private final Map<Answer, Token> answers = new HashMap<>();
  private final List<Spending> spent = new ArrayList<>();
  private final Map<Bytes, List<Vote>> votes = new HashMap<>();

  TokenAudit(Stage stage) {
    this.stage = stage;
  }

  void onReply(byte[] message) {
    if (!Token.FORMAT.matches(message)) {
      Refusal refusal = Ready.FORMAT.decodeTagged(message).refusal();
      if (refusal != null) {
        stage.scheduler().count("refused: " + refusal.code());
      }
      return;
    }
    Token token = Token.FORMAT.decodeTagged(message);
    Token earlier =
        answers.putIfAbsent(
            new Answer(token.plan(), token.windowStart(), token.controller()), token);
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
    Window window = set.message().window();
    Set<Rule> rules = EnumSet.noneOf(Rule.class);
    long[] ciphertexts = new long[stage.cast().schema.width()];
    set.members()
        .forEach(
            (member, entry) -> {
              if (stage.cast().holderOf(entry.certificate()).id().equals(token.controller())) {
                Oracle.Source stream = stage.oracle().stream(entry.stream());
                Invariant.FLOOR_HOLDS.require(
                    stream != null && stream.owner().id().equals(token.controller()),
                    () -> "a token for another's stream " + entry.stream());
                Set<Rule> own = stage.oracle().rulesOver(stream, window.start());
                own.forEach(rule -> checkRule(rule, stream, set));
                attributesOf(set.plan()).forEach(name -> spend(stream, name, own, set));
                addLine(stream, member, set, ciphertexts);
                rules.addAll(own);
              }
            });
    int floor = rules.stream().mapToInt(rule -> rule.floor).max().orElseThrow();
    long first = token.values().array()[0];
    Invariant.FLOOR_HOLDS.require(
        floor == 0
            || Arrays.stream(ciphertexts)
                .noneMatch(word -> Math.abs((word + first) >> PadAudit.PLAINTEXT_BITS) <= 1),
        () -> "a token opens its owner's readings without any other");
    vote(token, set, new Vote(floor, !rules.equals(EnumSet.of(Rule.PUBLIC))));
  }

  private void checkRule(Rule rule, Oracle.Source stream, Wire.Announced set) {
    long certified = ownersOf(set).filter(Cast.Person::isCertified).count();
    Invariant.FLOOR_HOLDS.require(
        certified >= rule.floor && set.message().window().length() % rule.window == 0,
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
    Invariant.FLOOR_HOLDS.require(
        all.size() < ownersOf(set).filter(Cast.Person::isCertified).count()
            || all.stream().allMatch(each -> each.floor() <= hiding),
        () -> "public streams fill the floor of " + set.message());
  }

  private void spend(Oracle.Source stream, String attribute, Set<Rule> rules, Wire.Announced set) {
    Window window = set.message().window();
    boolean exact = rules.stream().anyMatch(Rule::usesUpTime);
    long epsilon = rules.contains(Rule.NOISY) ? set.plan().disclosure().epsilonMicros() : 0;
    if (!exact && epsilon == 0) {
      return;
    }
    for (Spending old : spent) {
      Invariant.RELEASED_ONCE.require(
          !(old.stream().equals(stream)
              && old.attribute().equals(attribute)
              && overlaps(old.window(), window.start(), window.end())
              && (exact || old.exact())),
          () ->
              "%s of %s in %s, after %s".formatted(attribute, stream.name(), window, old.window()));
    }
    spent.add(new Spending(stream, attribute, window, exact, epsilon));
    long firstPeriod = window.start() - window.start() % Rule.BUDGET_PERIOD;
    for (long at = firstPeriod; epsilon > 0 && at < window.end(); at += Rule.BUDGET_PERIOD) {
      long period = at;
      long total =
          spent.stream()
              .filter(each -> each.stream().owner().equals(stream.owner()))
              .filter(each -> each.attribute().equals(attribute))
              .filter(each -> overlaps(each.window(), period, period + Rule.BUDGET_PERIOD))
              .mapToLong(Spending::epsilonMicros)
              .sum();
      Invariant.BUDGET_HOLDS.require(
          total <= Rule.BUDGET_MICROS,
          () -> "%s has spent %d millionths".formatted(stream.owner().name(), total));
    }
  }

  /** Adds up the records between the seals that the controller was shown. */
  private void addLine(Oracle.Source stream, int member, Wire.Announced set, long[] sum) {
    Window window = set.message().window();
    Wire.Slot slot = new Wire.Slot(set.message().plan(), window.start());
    for (Request request : stage.wire().requests.getOrDefault(slot, Set.of())) {
      List<Node> nodes = request.marks().stream().map(Mark::node).toList();
      Node last = nodes.get(nodes.size() - 1);
      if (request.member() == member && last.tick() * Cast.TICK == window.end()) {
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
