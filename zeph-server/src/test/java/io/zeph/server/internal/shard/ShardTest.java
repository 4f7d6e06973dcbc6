package io.zeph.server.internal.shard;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.server.internal.TestDeployment;
import io.zeph.server.internal.TestRole;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.Generation;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.protocol.Protocols;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.Tags;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.RejectionNotice;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.wire.FormatId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Follows the table of {@link Shard}. Records hold plain numbers, since the shard only adds. */
class ShardTest extends TestDeployment {
  private static final long FIRST_TICK = START / SCHEMA.tickMillis();

  private final TestRole role =
      new TestRole(
          service,
          TOPICS.records(),
          END,
          (state, records, effects, now) ->
              new Shard(service, 0, records, state, effects, Protocols::forShard));
  private Bytes plan;

  @BeforeEach
  void annotate() {
    for (int owner = 0; owner < OWNERS.size(); owner++) {
      assertThat(role.offer(SignedAnnotation.FORMAT.encode(annotation(owner, "pairs")))).isEmpty();
    }
  }

  @Test
  void annotation_reachesTheManager_onlyOnceAndIfItsOwnerSignedIt() {
    assertThat(role.takeInternal(TOPICS.commands(), Command.FORMAT))
        .hasSize(4)
        .allMatch(Command.Annotate.class::isInstance);
    SignedAnnotation again = annotation(0, "pairs");
    SignedAnnotation forged =
        new SignedAnnotation(again.body(), annotation(1, "pairs").signature());

    assertThat(role.offer(SignedAnnotation.FORMAT.encode(again))).isEmpty();
    assertThat(role.offer(SignedAnnotation.FORMAT.encode(forged))).contains(Rejection.FORGED);
    assertThat(role.take(TOPICS.commands())).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(
      value = Protocol.class,
      names = {"PAIRWISE", "TRUSTEES"})
  void chainAcrossTheWindow_isRequestedFromItsController_inAnyOrderOfArrival(Protocol protocol) {
    open(protocol, false);
    role.offer(record("s1", 1, 5));
    assertThat(toCoordinator()).isEmpty();

    role.offer(record("s1", 0, 3));

    assertThat(toCoordinator())
        .containsExactly(status(List.of(1), List.of(), ToCoordinator.Milestone.NONE));
    byte[] sent = role.take(TOPICS.requests()).get(0);
    assertThat(Tags.hasHmac(sent, OWNERS.get(1).channel(plan))).isTrue();
    assertThat(RequestBatch.FORMAT.decodeTagged(sent).requests().get(0).marks())
        .containsExactly(mark(0), mark(2));
  }

  @ParameterizedTest
  @CsvSource({"false", "true"})
  void windowOfOneRecord_givesTheSameRequestAndSum_onArrivalAndFromTheStore(boolean stored) {
    byte[] whole = record("s1", mark(0), mark(2), 7);
    if (stored) {
      role.offer(whole);
    }
    open(Protocol.PAIRWISE, false);
    role.offer(whole);

    assertThat(toCoordinator())
        .containsExactly(status(List.of(1), List.of(), ToCoordinator.Milestone.NONE));
    assertThat(
            RequestBatch.FORMAT
                .decodeTagged(role.take(TOPICS.requests()).get(0))
                .requests()
                .get(0)
                .marks())
        .containsExactly(mark(0), mark(2));
    tell(new ToShard.Sum(plan, START, setOf(1)));
    assertThat(toCoordinator())
        .containsExactly(new ToCoordinator.Partial(plan, START, 0, words(7)));
  }

  @Test
  void recordAcrossTheWindow_besideOneInsideIt_isNotRequested() {
    open(Protocol.PAIRWISE, false);
    role.offer(record("s0", 0, 1));

    role.offer(record("s0", mark(0), mark(2), 7));

    assertThat(role.take(TOPICS.requests())).isEmpty();
    assertThat(toCoordinator())
        .allMatch(message -> ((ToCoordinator.Status) message).complete().isEmpty());
  }

  @Test
  void open_findsTheRecordsThatWereStoredBefore() {
    complete("s2", 1);

    open(Protocol.PAIRWISE, true);

    assertThat(toCoordinator())
        .containsExactly(status(List.of(2), List.of(), ToCoordinator.Milestone.SWEPT));
  }

  @Test
  void close_sendsTheSumOfTheCompleteStreams_beforeDone() {
    open(Protocol.PAIRWISE, false);
    complete("s0", 1);
    complete("s2", 30);
    role.offer(record("s1", 0, 10));
    toCoordinator();

    tell(new ToShard.Close(plan, START));

    assertThat(toCoordinator())
        .containsExactly(
            new ToCoordinator.Subtotal(
                new ToCoordinator.Partial(plan, START, 0, words(62)), setOf(0, 2), 0),
            status(List.of(), List.of(), ToCoordinator.Milestone.DONE));
  }

  @Test
  void close_reportsDone_andALaterRecordIsOnlyReportedAsLate() {
    open(Protocol.PAIRWISE, false);
    role.offer(record("s0", 0, 1));

    tell(new ToShard.Close(plan, START));
    role.offer(record("s0", 1, 1));

    assertThat(toCoordinator())
        .containsExactly(
            status(List.of(), List.of(), ToCoordinator.Milestone.DONE),
            new ToCoordinator.Late(plan, START, 0, true));
    assertThat(counted(ServerCounters.Event.RECORDS_LATE)).isEqualTo(Map.of("", 1L));
  }

  @ParameterizedTest
  @CsvSource({"false", "true"})
  void sum_addsUpOnlyTheSet_andForgetsTheWindow(boolean restart) {
    open(Protocol.PAIRWISE, false);
    complete("s0", 1);
    complete("s0", 1);
    complete("s1", 10);
    complete("s2", 30);
    toCoordinator();
    if (restart) {
      role.restart();
    }

    tell(new ToShard.Sum(plan, START, setOf(0, 2)));
    tell(new ToShard.SumAgain(plan, START, setOf(0, 2)));

    assertThat(toCoordinator())
        .containsExactly(
            new ToCoordinator.Partial(plan, START, 0, words(62)),
            new ToCoordinator.SumLost(plan, START, 0));
    assertThat(role.stores(FormatId.OPEN_WINDOW, FormatId.TALLY)).isFalse();
  }

  @Test
  void recordFromBeforeARestartAndAWindow_isStillADuplicate_butANewOneIsNot() {
    role.offer(record("s0", -1, 1));
    role.restart();
    open(Protocol.PAIRWISE, false);

    role.offer(record("s0", -1, 1));
    role.offer(record("s1", -1, 1));
    complete("s0", 1);

    assertThat(counted(ServerCounters.Event.RECORDS_DUPLICATE)).isEqualTo(Map.of("", 1L));
    assertThat(counted(ServerCounters.Event.RECORDS_ACCEPTED)).isEqualTo(Map.of("", 4L));
    assertThat(toCoordinator())
        .containsExactly(status(List.of(0), List.of(), ToCoordinator.Milestone.NONE));
  }

  @Test
  void secondRecordOfATick_excludesItsStream() {
    open(Protocol.PAIRWISE, false);
    complete("s0", 1);
    toCoordinator();

    role.offer(
        record(
            "s0",
            mark(0),
            new Mark(new Node(FIRST_TICK + 1, false, new Nonce(9, 1)), 1, Bytes.EMPTY),
            7));

    assertThat(toCoordinator())
        .containsExactly(status(List.of(), List.of(0), ToCoordinator.Milestone.NONE));
    assertThat(counted(ServerCounters.Event.STREAMS_EXCLUDED)).isEqualTo(Map.of("forked", 1L));
  }

  @Test
  void badRecords_areRejected_withOneNoticeAMinuteForAKnownStream() {
    byte[] forged = record("s0", 0, 1);
    forged[forged.length - 1] ^= 1;

    assertThat(
            Stream.of(
                    forged, record("s0", 1000, 1), record("other", 0, 1), Arrays.copyOf(forged, 20))
                .map(bytes -> role.offer(bytes).orElseThrow()))
        .containsExactly(
            Rejection.FORGED,
            Rejection.FROM_THE_FUTURE,
            Rejection.UNKNOWN_STREAM,
            Rejection.MALFORMED);
    assertThat(role.take(TOPICS.requests(), RejectionNotice.FORMAT))
        .map(RejectionNotice::reason)
        .containsExactly("forged");
  }

  @Test
  void report_ofADeviceThatIsNotRegistered_isRejected() {
    byte[] report =
        Report.FORMAT.encodeTagged(
            new Report("s0", 0, WINDOW, Bytes.EMPTY), MacKey.of(INGEST_KEY)::hmac);

    assertThat(role.offer(report)).contains(Rejection.UNKNOWN_EPOCH);
  }

  private void open(Protocol protocol, boolean past) {
    Generation generation = generation(protocol);
    plan = generation.id();
    role.receive(peer -> peer.toShards(generation, members()));
    tell(new ToShard.Open(plan, WINDOW, past));
  }

  private void tell(ToShard message) {
    role.receive(peer -> peer.toShards(List.of(0), message));
  }

  /** Sends a reading in each of the window's two ticks. */
  private void complete(String stream, long level) {
    assertThat(role.offer(record(stream, 0, level))).isEmpty();
    assertThat(role.offer(record(stream, 1, level))).isEmpty();
  }

  private static byte[] record(String stream, int tick, long level) {
    return record(stream, mark(tick), mark(tick + 1), level);
  }

  private static byte[] record(String stream, Mark tail, Mark head, long level) {
    return CipherRecord.FORMAT.encodeTagged(
        new CipherRecord(stream, 0, 1, tail, head, null, words(1, level), List.of(), List.of()),
        (bytes, length) -> MacKey.of(INGEST_KEY).gmac(head.node().nonce(), bytes, length));
  }

  private static Mark mark(int border) {
    return new Mark(
        new Node(FIRST_TICK + border, false, new Nonce(1, border + 1)), border, Bytes.EMPTY);
  }

  private ToCoordinator status(
      List<Integer> complete, List<Integer> excluded, ToCoordinator.Milestone milestone) {
    return new ToCoordinator.Status(
        plan, START, 0, complete, excluded, List.of(), milestone, List.of(), List.of(), List.of(),
        0);
  }

  /** Without the notes about a backlog, which depend on the clock. */
  private List<ToCoordinator> toCoordinator() {
    return role.takeInternal(TOPICS.replies(), ToCoordinator.FORMAT).stream()
        .filter(message -> !(message instanceof ToCoordinator.Advance))
        .toList();
  }
}
