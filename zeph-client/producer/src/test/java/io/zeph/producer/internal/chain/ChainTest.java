package io.zeph.producer.internal.chain;

import static io.zeph.producer.TestStream.DAY;
import static io.zeph.producer.TestStream.FIRST_TICK;
import static io.zeph.producer.TestStream.START;
import static io.zeph.producer.TestStream.TICK;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.release.ReleasedPayloadKeys;
import io.zeph.crypto.internal.stream.PayloadCipher;
import io.zeph.producer.TestStream;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.RawEvents;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.wire.Words;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChainTest {
  private final SecureRandom random = new SecureRandom();
  private final List<byte[]> sent = new ArrayList<>();
  private final Consumer<byte[]> sink = sent::add;
  private TestStream stream = TestStream.plain();
  private ClockLimits limits = ClockLimits.forDevice(stream.schema());

  @ParameterizedTest
  @ValueSource(strings = {"", "idle: present"})
  void anyMixOfReadingsFlushesAndRestarts_decryptsToEachWindowsPlainSum(String setting) {
    stream = TestStream.with(setting);
    for (int seed = 0; seed < 25; seed++) {
      Random dice = new Random(seed);
      sent.clear();
      long first = FIRST_TICK - 50;
      Chain chain = Chain.start(stream.schema(), stream.credentials(), limits, random, first);
      List<List<Long>> windows = Stream.<List<Long>>generate(ArrayList::new).limit(10).toList();
      for (long time = first * TICK; time < (first + 100) * TICK; ) {
        long level = dice.nextLong(-1000, 1001);
        assertThat(chain.add(stream.reading(level), time, sink)).isEqualTo(Chain.Result.ADDED);
        windows.get((int) (time / TICK - first) / 10).add(level);
        time += dice.nextLong(dice.nextInt(10) == 0 ? 15_000 : 700);
        if (dice.nextInt(5) == 0) {
          chain.flush(sink);
          chain = dice.nextBoolean() ? chain : restart(chain.state(), time);
        }
      }
      chain.advance((first + 100) * TICK, sink);
      for (int w = 0; w < windows.size(); w++) {
        assertThat(stream.decrypt(sent, first + 10L * w, first + 10L * w + 10))
            .as("seed %d, window %d", seed, w)
            .isEqualTo(stream.vector(windows.get(w).stream().mapToLong(x -> x).toArray()));
      }
      assertThat(records()).extracting(r -> r.head().node().nonce()).doesNotHaveDuplicates();
    }
  }

  @Test
  void add_sameMillisecondAndClockStepsBack_distinctPadsAndRightSum() {
    stream = stream.sending(List.of(), true);
    Chain chain = start();
    for (long offset : new long[] {5_000, 5_000, 2_000}) {
      chain.add(stream.reading(7), START + offset, sink);
    }
    chain.advance(START + 6_000, sink);

    assertThat(heads()).containsExactly("5", "5+", "5+", "5+", "6");
    assertThat(records()).extracting(CipherRecord::values).doesNotHaveDuplicates();
    assertThat(stream.decrypt(sent, FIRST_TICK + 5, FIRST_TICK + 6))
        .isEqualTo(stream.vector(7, 7, 7));
  }

  @Test
  void resume_restoredBackupSendsGapOverData_forksAndRevealsNoDifference() {
    Chain chain = start();
    ChainState backup = chain.state();
    chain.add(stream.reading(42), START + 9_000, sink);
    chain.advance(START + 10_000, sink);
    long[] original = total(records());
    sent.clear();
    restart(backup, START + 10_000);
    CipherRecord first = records().get(0);
    sent.clear();
    restart(backup, START + 10_000);
    CipherRecord clone = records().get(0);

    assertThat(clone.tail()).isEqualTo(first.tail());
    assertThat(clone.head().node()).isNotEqualTo(first.head().node());
    for (int i = 0; i < original.length; i++) {
      assertThat(original[i] - first.values().array()[i]).isNotEqualTo(stream.vector(42)[i]);
      assertThat(clone.values().array()[i]).isNotEqualTo(first.values().array()[i]);
    }
  }

  @Test
  void add_floodWithRestartInsideTick_staysWithinCap() {
    stream = TestStream.with("maxEventsPerTick: 5");
    Chain chain = start();
    for (int i = 0; i < 20; i++) {
      assertThat(chain.add(stream.reading(1), START + i, sink))
          .isEqualTo(i < 5 ? Chain.Result.ADDED : Chain.Result.TICK_FULL);
      if (i % 3 == 2) {
        chain.flush(sink);
        chain = restart(chain.state(), START + i);
      }
    }

    assertThat(chain.add(stream.reading(1), START + TICK, sink)).isEqualTo(Chain.Result.ADDED);
    assertThat(stream.decrypt(sent, FIRST_TICK, FIRST_TICK + 1))
        .isEqualTo(stream.vector(1, 1, 1, 1, 1));
  }

  @Test
  void advance_equalPlaintextEverywhere_noCiphertextWordRepeats() {
    for (String name : List.of("one", "two")) {
      stream = stream.named(name);
      Chain chain = start();
      for (int tick = 0; tick <= 20; tick++) {
        chain.add(stream.reading(1), START + tick * TICK, sink);
      }
    }

    assertThat(
            sent.stream()
                .flatMapToLong(
                    r -> Arrays.stream(CipherRecord.FORMAT.decodeTagged(r).values().array())))
        .hasSize(40 * stream.schema().width())
        .doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(strings = {"1970-01-01T00:00:05Z", "2099-01-01T00:00:00Z"})
  void add_clockFarOffThenRight_recoversOnNewChain(String wrongClock) {
    long wrong = Instant.parse(wrongClock).toEpochMilli();
    Chain chain = start();
    chain.add(stream.reading(1), START, sink);
    chain.add(stream.reading(2), wrong, sink);
    chain.flush(sink);
    chain = restart(chain.state(), START + 23_000);
    chain.add(stream.reading(3), START + 24_000, sink);
    chain.advance(START + 30_000, sink);

    assertThat(records().stream().map(CipherRecord::chain).distinct()).hasSize(3);
    assertThat(stream.decrypt(sent, FIRST_TICK, FIRST_TICK + 1)).isEqualTo(stream.vector(1));
    assertThat(stream.decrypt(sent, FIRST_TICK + 20, FIRST_TICK + 30)).isEqualTo(stream.vector(3));
  }

  @Test
  void add_beforeCredentialsOrBeyondKeyTree_refusedAndChainGoesOn() {
    stream = stream.inEpoch(1, FIRST_TICK + 3);
    Chain chain = start();
    for (long time : new long[] {Long.MIN_VALUE, -1, 0, START + 2_999, Long.MAX_VALUE}) {
      assertThat(chain.add(stream.reading(1), time, sink)).isEqualTo(Chain.Result.OUTSIDE_EPOCH);
    }
    chain.add(stream.reading(9), START + 3_000, sink);
    chain.advance(START + 10_000, sink);

    assertThat(stream.decrypt(sent, FIRST_TICK + 3, FIRST_TICK + 10)).isEqualTo(stream.vector(9));
  }

  @Test
  void resume_stateOfAnotherEpoch_startsNewChain() {
    ChainState old = start().state();
    stream = stream.inEpoch(1, FIRST_TICK + 20);

    ChainState state = restart(old, START + 20_000).state();

    assertThat(state.chain()).isNotEqualTo(old.chain());
    assertThat(state.tip().tick()).isEqualTo(FIRST_TICK + 20);
    assertThat(sent).isEmpty();
  }

  @Test
  void advance_idleAbsent_cutsGapsAtWindowBordersAndCountsOnlyTicksWithReadings() {
    Chain chain = start();
    chain.add(stream.reading(1), START + 3_000, sink);
    for (int tick = 4; tick <= 35; tick++) {
      chain.advance(START + tick * TICK, sink);
      chain.flush(sink);
    }

    assertThat(heads()).containsExactly("3", "4", "10", "20", "30");
    assertThat(records()).extracting(r -> r.head().live()).containsExactly(0L, 1L, 1L, 1L, 1L);
  }

  @Test
  void advance_idlePresent_emptyTicksLookAndCountLikeOthersButDowntimeDoesNot() {
    stream = TestStream.with("idle: present");
    Chain chain = start();
    chain.add(stream.reading(1), START + 1_000, sink);
    chain.advance(START + 3_000, sink);
    assertThat(sent.stream().map(record -> record.length).distinct()).hasSize(1);
    chain.flush(sink);
    restart(chain.state(), START + 12_000).advance(START + 13_000, sink);

    assertThat(heads()).containsExactly("1", "2", "3", "3+", "4", "10", "12", "13");
    assertThat(records())
        .extracting(r -> r.head().live())
        .containsExactly(1L, 2L, 3L, 3L, 4L, 4L, 4L, 5L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "idle: present"})
  void advance_longDowntime_olderPartIsCutAtFirstAndLastSkipBordersOnly(String setting) {
    stream = TestStream.with(setting);
    limits = limits.withGapMillis(20_000);
    start().advance(START + 5 * DAY + 105_000, sink);

    assertThat(heads()).containsExactly("86400", "432000", "432080", "432090", "432100");
  }

  @Test
  void skipTo_noLimits_keepsOneChainAndCutsEveryBorder() {
    limits = ClockLimits.NONE;
    start().skipTo(START + DAY / 6, sink);

    assertThat(sent).hasSize(1440);
    assertThat(stream.decrypt(sent, FIRST_TICK, FIRST_TICK + 14_400)).containsOnly(0);
  }

  @Test
  void add_rawAttributes_sealsEveryReadingInRecordsThatFit() {
    stream = TestStream.with("maxEventsPerTick: 30000").sending(List.of("kwh", "level"), false);
    Chain chain = start();
    EncodedReading reading = stream.reading(0);
    for (int i = 0; i < 30_000; i++) {
      reading.setLong(0, i);
      chain.add(reading, START + 17, sink);
    }
    chain.advance(START + TICK, sink);

    assertThat(sent).hasSize(2).allMatch(record -> record.length <= Topics.MAX_MESSAGE_BYTES);
    assertThat(rawEvents("kwh", 0)).hasSize(30_000).allMatch(event -> event.value() == null);
    assertThat(rawEvents("level", 1))
        .isEqualTo(
            LongStream.range(0, 30_000).mapToObj(i -> new RawEvents.Event(START + 17, i)).toList());
  }

  private List<RawEvents.Event> rawEvents(String attribute, int index) {
    Bytes tree = RawEvents.treeDefinition(stream.schema().attribute(attribute).orElseThrow());
    List<Bytes> cover =
        PayloadCipher.create(stream.credentials().master(), "meter", tree)
            .cover(FIRST_TICK, FIRST_TICK + 1);
    ReleasedPayloadKeys keys = ReleasedPayloadKeys.of(FIRST_TICK, FIRST_TICK + 1, cover);
    return records().stream()
        .map(
            r ->
                keys.open(FIRST_TICK, r.head().node().nonce(), r.payloads().get(index))
                    .orElseThrow())
        .flatMap(payload -> RawEvents.parse(payload).stream())
        .toList();
  }

  private Chain start() {
    return Chain.start(stream.schema(), stream.credentials(), limits, random, FIRST_TICK);
  }

  private Chain restart(ChainState state, long time) {
    ChainState stored = ChainState.FORMAT.decode(ChainState.FORMAT.encode(state));
    Chain chain =
        Chain.resume(stream.schema(), stream.credentials(), limits, random, stored, time / TICK);
    chain.skipTo(time, sink);
    return chain;
  }

  private List<CipherRecord> records() {
    return stream.verified(sent);
  }

  /** Each head's tick from the start, with a plus for an inner node. */
  private List<String> heads() {
    return records().stream()
        .map(record -> record.head().node())
        .map(node -> (node.tick() - FIRST_TICK) + (node.inner() ? "+" : ""))
        .toList();
  }

  private static long[] total(List<CipherRecord> records) {
    return records.stream().map(CipherRecord::values).reduce(Words.EMPTY, Words::plus).array();
  }
}
