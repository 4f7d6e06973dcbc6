package io.zeph.server.internal.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Nonce;
import io.zeph.server.internal.TestDeployment;
import io.zeph.server.internal.TestRole;
import io.zeph.server.internal.message.Generation;
import io.zeph.server.internal.message.PlanMembers;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.protocol.Protocols;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.TimeLimits;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Words;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Follows the table of {@link Round}. Answers are plain numbers, since the coordinator only adds.
 */
class CoordinatorTest extends TestDeployment {
  private static final Nonce NONCE = new Nonce(1, 1);
  private static final long CONTROLLER_TIMEOUT = TimeLimits.DEFAULT.controllerTimeout().toMillis();

  private final TestRole role =
      new TestRole(
          service,
          TOPICS.replies(),
          START,
          (state, records, effects, now) ->
              new Coordinator(service, 0, state, effects, now, Protocols::forCoordinator));
  private Bytes plan;

  @Test
  void everyMemberReady_fixesAtOnce_andReleasesWithTheLastToken() throws IOException {
    Bytes set = fixPairwise();
    assertThat(toShards()).containsExactly(new ToShard.Sum(plan, START, setOf(0, 1, 2)));

    tell(new ToCoordinator.Partial(plan, START, 0, words(1000)));
    role.offer(token(0, set, -500));
    role.offer(token(1, set, -300));
    assertThat(rows()).isEmpty();
    role.offer(token(2, set, -158));

    assertThat(rows()).containsExactly("42 of 3");
    assertNothingIsKept();
  }

  @Test
  void restartAndCopies_addEachPartOnce() throws IOException {
    Bytes set = fixPairwise();
    for (int copy = 0; copy < 2; copy++) {
      tell(new ToCoordinator.Partial(plan, START, 0, words(10)));
      role.offer(token(0, set, 1));
      role.offer(token(1, set, 2));
      role.restart();
    }
    role.offer(token(2, set, 4));

    assertThat(rows()).containsExactly("17 of 3");
  }

  @Test
  void deadlines_closeTheWindow_andThenLeaveOutASilentController() {
    open(Protocol.PAIRWISE);
    status(List.of(0, 1, 2, 3), List.of(), ToCoordinator.Milestone.NONE);
    List.of(0, 1, 3).forEach(member -> role.offer(ready(member, null)));
    role.runAt(END + GRACE - 1);
    assertThat(toShards()).isEmpty();

    role.runAt(END + GRACE);
    assertThat(toShards()).containsExactly(new ToShard.Close(plan, START));
    status(List.of(), List.of(), ToCoordinator.Milestone.DONE);
    role.runUntil(END + GRACE + CONTROLLER_TIMEOUT - 1);
    assertThat(toShards()).noneMatch(ToShard.Sum.class::isInstance);

    role.runUntil(END + GRACE + CONTROLLER_TIMEOUT);
    assertThat(toShards()).containsExactly(new ToShard.Sum(plan, START, setOf(0, 1, 3)));
    assertThat(counted(ServerCounters.Event.CONTROLLERS_MISSING)).isEqualTo(Map.of("ready", 1L));
  }

  @ParameterizedTest
  @CsvSource({"true, false, 0", "false, false, 0", "true, true, 0", "true, false, 1"})
  void subtotal_isUsed_onlyIfItIsOfTheSet(boolean ofTheSet, boolean restart, int attempt)
      throws IOException {
    open(Protocol.PAIRWISE);
    status(List.of(0, 1, 2), List.of(), ToCoordinator.Milestone.NONE);
    List.of(0, 1, 2).forEach(member -> role.offer(ready(member, null)));
    role.runAt(END + GRACE);
    toShards();

    tell(
        new ToCoordinator.Subtotal(
            new ToCoordinator.Partial(plan, START, 0, words(10)),
            ofTheSet ? setOf(0, 1, 2) : setOf(0, 1, 2, 3),
            attempt));
    if (restart) {
      role.restart();
    }
    status(List.of(), List.of(), ToCoordinator.Milestone.DONE);
    boolean used = ofTheSet && !restart && attempt == 0;
    assertThat(toShards())
        .containsExactly(new ToShard.Sum(plan, START, used ? Bytes.EMPTY : setOf(0, 1, 2)));
    Bytes set =
        ((Broadcast.Members)
                Broadcast.FORMAT.decode(
                    role.take(TOPICS.requests()).stream()
                        .reduce((first, last) -> last)
                        .orElseThrow()))
            .setHash();
    tell(new ToCoordinator.Partial(plan, START, 0, words(20)));
    List.of(0, 1, 2).forEach(member -> role.offer(token(member, set, 1)));

    assertThat(rows()).containsExactly(used ? "13 of 3" : "23 of 3");
  }

  @Test
  void pastWindow_isNotClosedBeforeItsShardHasSwept() {
    role.runAt(END + GRACE);
    assertThat(open(Protocol.PAIRWISE)).isEqualTo(new ToShard.Open(plan, WINDOW, true));
    role.runAt(END + 3_600_000);
    assertThat(toShards()).isEmpty();

    status(List.of(), List.of(), ToCoordinator.Milestone.SWEPT);

    assertThat(toShards()).containsExactly(new ToShard.Close(plan, START));
  }

  @ParameterizedTest
  @CsvSource({
    "ATTRIBUTE_PRIVATE, population_below_minimum",
    "BUDGET_EXHAUSTED, budget_exhausted",
    "INTERVAL_SPENT, interval_spent",
    "BEFORE_RESTORE, before_restore"
  })
  void belowTheFloor_withholds_andFreesTheReservations(Refusal refusal, String reason)
      throws IOException {
    open(Protocol.PAIRWISE);
    threeAreComplete();
    role.offer(ready(0, null));
    role.offer(ready(1, null));
    role.offer(ready(2, refusal));

    assertThat(rows()).containsExactly(reason);
    assertThat(announced().set()).isEqualTo(Bytes.EMPTY);
    assertThat(toShards()).containsExactly(new ToShard.Sum(plan, START, Bytes.EMPTY));
    assertNothingIsKept();
  }

  @ParameterizedTest
  @CsvSource({
    "CERTIFICATE_INVALID, certificates_invalid",
    "SUSPENDED, before_restore",
    "TOO_MANY_WINDOWS, controllers_missing"
  })
  void refusalThatCanPass_withholds_andIsAskedAboutAgain(Refusal refusal, String reason)
      throws IOException {
    open(Protocol.PAIRWISE);
    threeAreComplete();
    role.offer(ready(0, null));
    role.offer(ready(1, null));
    role.offer(ready(2, refusal));
    assertThat(rows()).containsExactly(reason);

    role.runUntil(END);

    assertThat(toShards()).endsWith(new ToShard.Sweep(plan, WINDOW, 1));
  }

  @ParameterizedTest
  @CsvSource({
    "PAIRWISE, PT5M, token_missing",
    "TRUSTEES, P1D, trustee_missing",
    "TWO_SERVER, P1D, trustee_missing"
  })
  void missingAnswer_withholdsAfterTheProtocolsTimeout(
      Protocol protocol, Duration timeout, String reason) throws IOException {
    fix(protocol);
    tell(
        protocol == Protocol.TWO_SERVER
            ? new ToCoordinator.ReportTotals(plan, START, 0, List.of())
            : new ToCoordinator.Partial(plan, START, 0, words(7)));
    role.runUntil(START + timeout.toMillis() - 1);
    assertThat(rows()).isEmpty();

    role.runUntil(START + timeout.toMillis());

    assertThat(rows()).containsExactly(reason);
    assertThat(role.stores(FormatId.ROUND)).isFalse();
    assertThat(role.stores(FormatId.DORMANT_WINDOW)).isTrue();

    role.runUntil(END + Plan.DEFAULT_LATE_MILLIS);
    tell(new ToCoordinator.Flushed(plan, START, 0));
    assertNothingIsKept();
  }

  @Test
  void trustees_takeOnlyMaskedTokensIntoTheSet_andOpenThoseAlone() throws IOException {
    open(Protocol.TRUSTEES);
    threeAreComplete();
    List.of(0, 1, 2).forEach(member -> role.offer(ready(member, null)));
    assertThat(role.take(TOPICS.trustees())).isEmpty();

    List.of(0, 1, 2).forEach(member -> role.offer(maskedToken(member)));
    SetPart shown = role.take(TOPICS.trustees(), SetPart.FORMAT).get(0);
    assertThat(shown.descriptors()).map(each -> each.members().get(0)).containsExactly(0, 1, 2);

    role.offer(maskedToken(3));
    role.restart();
    tell(new ToCoordinator.Partial(plan, START, 0, words(7)));
    role.offer(trusteeAnswer(shown.header().hash(), null, words(-295)));

    assertThat(rows()).containsExactly("12 of 3");
    assertNothingIsKept();
  }

  @Test
  void twoServer_asksNoController_andTellsTheLightServerWhoIsMissing() throws IOException {
    Bytes set = fixTwoServer();
    assertThat(role.take(TOPICS.requests())).isEmpty();

    role.offer(lightRefusal(set, Refusal.BUDGET_EXHAUSTED));

    assertThat(rows()).containsExactly("budget_exhausted");
    assertNothingIsKept();
  }

  /** The columns are the verdicts on a READY, a token, a masked token and the two other answers. */
  @ParameterizedTest
  @CsvSource({
    "PAIRWISE, , WRONG_SET, MALFORMED, UNKNOWN_PLAN, UNKNOWN_PLAN",
    "TRUSTEES, , WRONG_SET, , WRONG_SET, UNKNOWN_PLAN",
    "TWO_SERVER, MALFORMED, WRONG_SET, MALFORMED, UNKNOWN_PLAN, WRONG_SET"
  })
  void replyOfAnotherProtocolOrSet_isRejected(
      Protocol protocol,
      Rejection ready,
      Rejection token,
      Rejection masked,
      Rejection trustee,
      Rejection light) {
    fix(protocol);
    Bytes other = Bytes.utf8("another set");

    assertThat(
            Stream.of(
                    ready(0, null),
                    token(0, other, 1),
                    maskedToken(0),
                    trusteeAnswer(other, null, words(1)),
                    lightRefusal(other, Refusal.INTERVAL_SPENT))
                .map(reply -> role.offer(reply).orElse(null)))
        .containsExactly(ready, token, masked, trustee, light);
    assertThat(role.take(TOPICS.results())).isEmpty();
  }

  @Test
  void replyWithAWrongTag_isForged() {
    Bytes set = fixPairwise();
    for (byte[] reply : List.of(ready(0, null), token(0, set, 1))) {
      reply[reply.length - 1] ^= 1;
      assertThat(role.offer(reply)).contains(Rejection.FORGED);
    }
  }

  @ParameterizedTest
  @CsvSource({"PAIRWISE, 1, 0", "TRUSTEES, 1, 1", "TWO_SERVER, 0, 1"})
  void stop_withholdsAnOpenWindow_andRetiresThePlanWithItsParties(
      Protocol protocol, int controllers, int thirdParties) throws IOException {
    open(protocol);

    tell(new ToCoordinator.Stop(ROUTE));

    assertThat(rows()).containsExactly("query_terminated");
    assertThat(role.take(TOPICS.requests(), Broadcast.FORMAT))
        .hasSize(controllers)
        .allMatch(Broadcast.Retire.class::isInstance);
    assertThat(role.take(TOPICS.trustees(), Broadcast.FORMAT)).hasSize(thirdParties);
    assertThat(toShards()).endsWith(new ToShard.Drop(plan));
    assertThat(role.stores(FormatId.RUN, FormatId.GENERATION, FormatId.ROSTER_CHUNK)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "PAIRWISE, SignedPlan RosterChunk, ''",
    "TRUSTEES, Assignment, SignedPlan RosterChunk",
    "TWO_SERVER, '', SignedPlan RosterChunk"
  })
  void newPlan_showsItsRosterOnlyToThoseWhoCheckIt(
      Protocol protocol, String toControllers, String toTrustees) {
    install(protocol);

    assertThat(kindsIn(TOPICS.requests())).isEqualTo(toControllers);
    assertThat(kindsIn(TOPICS.trustees())).isEqualTo(toTrustees);
  }

  private String kindsIn(String topic) {
    return role.take(topic, Broadcast.FORMAT).stream()
        .map(message -> message.getClass().getSimpleName())
        .collect(Collectors.joining(" "));
  }

  private ToShard open(Protocol protocol) {
    install(protocol);
    role.take(TOPICS.requests());
    role.take(TOPICS.trustees());
    return toShards().get(0);
  }

  private void install(Protocol protocol) {
    Generation generation = generation(protocol);
    plan = generation.id();
    Broadcast signed =
        new Broadcast.SignedPlan(Bytes.of(Plan.FORMAT.encode(generation.plan())), Bytes.EMPTY);
    tell(new ToCoordinator.PlanMessage(plan, 0, Bytes.of(Broadcast.FORMAT.encode(signed))));
    PlanMembers.chunks(generation.id(), Bytes.EMPTY, members(), entries(), List.of())
        .forEach(this::tell);
    tell(generation);
  }

  /** Fixes the set of the first three members, and returns its hash. */
  private Bytes fix(Protocol protocol) {
    return switch (protocol) {
      case PAIRWISE -> fixPairwise();
      case TRUSTEES -> fixTrustees();
      case TWO_SERVER -> fixTwoServer();
      case PROVED -> throw new IllegalArgumentException("a proved plan has one member");
    };
  }

  private Bytes fixPairwise() {
    open(Protocol.PAIRWISE);
    threeAreComplete();
    List.of(0, 1, 2).forEach(member -> role.offer(ready(member, null)));
    Broadcast.Members announced = announced();
    assertThat(announced.set()).isEqualTo(setOf(0, 1, 2));
    return announced.setHash();
  }

  private Bytes fixTrustees() {
    open(Protocol.TRUSTEES);
    threeAreComplete();
    List.of(0, 1, 2).forEach(member -> role.offer(maskedToken(member)));
    return role.take(TOPICS.trustees(), SetPart.FORMAT).get(0).header().hash();
  }

  private Bytes fixTwoServer() {
    open(Protocol.TWO_SERVER);
    threeAreComplete();
    Dropouts question = role.take(TOPICS.trustees(), Dropouts.FORMAT).get(0);
    assertThat(question.members()).isEqualTo(setOf(3));
    return question.setHash();
  }

  private void threeAreComplete() {
    status(List.of(0, 1, 2), List.of(3), ToCoordinator.Milestone.NONE);
  }

  private void status(
      List<Integer> complete, List<Integer> excluded, ToCoordinator.Milestone milestone) {
    tell(
        new ToCoordinator.Status(
            plan, START, 0, complete, excluded, List.of(), milestone, List.of(), List.of(),
            List.of(), 0));
  }

  private void tell(ToCoordinator message) {
    role.receive(peer -> peer.toCoordinator(ROUTE, message));
  }

  private byte[] ready(int member, Refusal refusal) {
    Party owner = OWNERS.get(member);
    return ReadyBatch.FORMAT.encodeTagged(
        new ReadyBatch(plan, owner.id(), START, List.of(member), refusal, false, 0),
        owner.channel(plan)::hmac);
  }

  private byte[] token(int member, Bytes set, long sum) {
    Token token =
        new Token(
            plan, OWNERS.get(member).id(), START, set, NONCE, words(sum), List.of(), Bytes.EMPTY);
    return Token.FORMAT.encodeTagged(token, gmac(member));
  }

  private byte[] maskedToken(int member) {
    Bytes filler = Bytes.of(new byte[Descriptor.SALT_LENGTH]);
    Descriptor descriptor =
        new Descriptor(List.of(member), filler, List.of(filler), Bytes.EMPTY, Bytes.EMPTY);
    return MaskedToken.FORMAT.encodeTagged(
        new MaskedToken(plan, OWNERS.get(member).id(), START, descriptor, NONCE, words(100)),
        gmac(member));
  }

  private byte[] trusteeAnswer(Bytes set, Refusal refusal, Words values) {
    TrusteeAnswer answer =
        new TrusteeAnswer(plan, TRUSTEE.id(), START, set, refusal, values, Bytes.EMPTY, List.of());
    return TrusteeAnswer.FORMAT.encodeTagged(answer, TRUSTEE.channel(plan)::hmac);
  }

  private byte[] lightRefusal(Bytes set, Refusal refusal) {
    return LightAnswer.FORMAT.encodeTagged(
        new LightAnswer(plan, TRUSTEE.id(), START, set, refusal, List.of()),
        TRUSTEE.channel(plan)::hmac);
  }

  private Format.Tagger gmac(int member) {
    return (bytes, length) -> OWNERS.get(member).channel(plan).gmac(NONCE, bytes, length);
  }

  private Broadcast.Members announced() {
    List<Broadcast> messages = role.take(TOPICS.requests(), Broadcast.FORMAT);
    assertThat(messages).hasSize(1);
    return (Broadcast.Members) messages.get(0);
  }

  private List<ToShard> toShards() {
    return role.takeInternal(TOPICS.records(), ToShard.FORMAT);
  }

  /** Each row's total and owners, or why it is withheld. */
  private List<String> rows() throws IOException {
    List<String> rows = new ArrayList<>();
    for (byte[] bytes : role.take(TOPICS.results())) {
      JsonNode row = new ObjectMapper().readTree(bytes);
      rows.add(
          row.hasNonNull("reason")
              ? row.get("reason").asText()
              : row.get("total") + " of " + row.get("contributors"));
    }
    return rows;
  }

  private void assertNothingIsKept() {
    assertThat(
            role.stores(
                FormatId.ROUND,
                FormatId.DORMANT_WINDOW,
                FormatId.DORMANT_WINDOW_TIMER,
                FormatId.LATE_STREAMS,
                FormatId.FLAG_PAGE,
                FormatId.RUNNING_SUM,
                FormatId.HELD_TOKEN,
                FormatId.ANSWERED_PARTY,
                FormatId.TOTAL_OF_REPORTS))
        .isFalse();
  }
}
