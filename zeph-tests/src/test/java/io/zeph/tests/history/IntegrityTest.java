package io.zeph.tests.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.producer.internal.chain.ChainState;
import io.zeph.reader.Missing;
import io.zeph.reader.StreamHistory;
import io.zeph.reader.Totals;
import io.zeph.shared.internal.history.RangeSum;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.history.Segment;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.wire.Words;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The service lies in its answers, with every ciphertext and MAC at hand. */
class IntegrityTest extends Archive {
  private static final List<String> HUGE = List.of("huge");
  private static final long FIRST = START.getEpochSecond();

  @Test
  void honestNegativeAndLargeSums_pass() {
    long[] values = {-1_000_000_000_000_000_000L, -5, 1_000_000_000_000_000_000L};
    for (int second = 0; second < 9; second++) {
      watch.read(at(second).toEpochMilli(), Map.of("huge", values[second / 3]));
    }
    watch.advance(at(9).toEpochMilli()).upload();
    waitUntil(9);

    List<Totals> thirds = own().totals(HUGE, at(0), at(9), Duration.ofSeconds(3)).toList();

    assertThat(thirds)
        .allMatch(Totals::isVerified)
        .map(each -> each.sum("huge").longValueExact())
        .containsExactly(3 * values[0], -15L, 3 * values[2]);
  }

  @Test
  void sumThatCouldHaveWrapped_isNotGiven() {
    for (int second = 0; second < 10; second++) {
      watch.read(at(second).toEpochMilli(), Map.of("huge", 1_000_000_000_000_000_000L));
    }
    watch.advance(at(10).toEpochMilli()).upload();
    waitUntil(10);

    assertThatThrownBy(() -> own().totals(HUGE, at(0), at(10)).sum("huge"))
        .hasMessageContaining("could have passed 2^63");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "honest",
        "dropped",
        "repeated",
        "altered",
        "modulus",
        "stripped",
        "shifted",
        "other column"
      })
  void answer_passesOnlyIfItIsTheSumOfEachRecordOnce(String lie) {
    List<CipherRecord> records =
        new ArrayList<>(
            record(watch, 0, 101).outbox().stream()
                .map(CipherRecord.FORMAT::decodeTagged)
                .toList());
    watch.upload();
    List<Node> borders = List.of(records.get(0).tail().node(), records.get(99).head().node());
    records.remove(lie.equals("shifted") ? 0 : 100);
    if (lie.equals("dropped")) {
      records.remove(50);
    } else if (lie.equals("repeated")) {
      records.add(records.get(50));
    }
    // The columns are level's sums (2 elements) and squares (1), steps' sums (2) and histogram (2),
    // and huge's sums.
    int offset = lie.equals("other column") ? 3 : 7;
    int column = lie.equals("other column") ? 2 : 4;
    BigInteger mac =
        records.stream()
            .map(each -> new BigInteger(1, each.macs().get(column).toArray()))
            .reduce(BigInteger.ZERO, BigInteger::add);
    long[] low = new long[2];
    long[] high = new long[2];
    for (int i = 0; i < 2; i++) {
      int element = offset + i;
      BigInteger sum =
          records.stream()
              .map(each -> new BigInteger(Long.toUnsignedString(each.values().array()[element])))
              .reduce(
                  lie.equals("altered") ? BigInteger.valueOf(i) : BigInteger.ZERO, BigInteger::add)
              .add(lie.equals("modulus") && i == 1 ? MacField.MODULUS : BigInteger.ZERO);
      low[i] = sum.longValue();
      high[i] = sum.shiftRight(64).longValue();
    }
    Words macs =
        lie.equals("stripped")
            ? Words.EMPTY
            : Words.wrap(MacField.words(List.of(MacField.bytes(mac))));
    Segment forged =
        Segment.sum(new RangeSum(0, 0, borders, Words.wrap(low), Words.wrap(high), macs, false));
    owner.beLiedTo(reply -> new ReaderAnswer.Sums(List.of(forged), List.of()));

    Totals totals = own().totals(HUGE, at(0), at(100));

    assertThat(totals.isVerified()).isEqualTo(lie.equals("honest"));
    assertThat(totals.missing())
        .isEqualTo(
            lie.equals("honest")
                ? List.of()
                : List.of(missing(0, 100, Missing.Reason.VERIFICATION_FAILED)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"shorter", "later", "longer", "inner end", "loop", "gap elsewhere"})
  void validSumOfOtherTime_isNoAnswer(String lie) {
    upload(0, 101);
    RangeSum most = stretchOf(0, 99);
    RangeSum all = stretchOf(0, 100);
    Segment segment =
        switch (lie) {
          case "shorter" -> new Segment(FIRST, FIRST + 100, Segment.Kind.SUM, most);
          case "later" -> Segment.sum(stretchOf(1, 100));
          case "longer" -> Segment.sum(stretchOf(0, 101));
          case "inner end" ->
              Segment.sum(
                  between(most, most.first(), new Node(FIRST + 99, true, most.last().nonce())));
          case "loop" ->
              Segment.sum(between(all, all.first(), all.last(), all.first(), all.last()));
          default -> new Segment(FIRST, FIRST + 100, Segment.Kind.GAP, most);
        };
    owner.beLiedTo(reply -> new ReaderAnswer.Sums(List.of(segment), List.of()));

    assertThatThrownBy(() -> level(0, 100)).hasMessageContaining("does not fit the question");
  }

  /** All readings are equal, so the page still adds up. */
  @ParameterizedTest
  @CsvSource({"1, 0", "3, 0", "3, 4"})
  void singleReadingSwappedForACopyOrALaterOne_fails(int place, int substitute) {
    for (long millis : new long[] {0, 500, 1000, 2000, 3000}) {
      watch.read(START.toEpochMilli() + millis, Map.of("level", 7));
      watch.flush();
    }
    watch.advance(at(4).toEpochMilli()).upload();
    waitUntil(4);
    ReaderRequest.Events all =
        new ReaderRequest.Events(LEVEL, new TickRange(FIRST, FIRST + 4), null);
    List<ReaderAnswer.Payloads> records =
        ((ReaderAnswer.Events)
                owner.ask(
                    STREAM,
                    Bytes.EMPTY,
                    ReaderText.parsePass(pass(STREAM, owner)).withoutKeys(),
                    all))
            .records();
    assertThat(records).hasSize(5);
    List<ReaderAnswer.Payloads> page = new ArrayList<>(records.subList(0, 4));
    page.set(place, records.get(substitute));
    owner.beLiedTo(
        reply ->
            reply instanceof ReaderAnswer.Events ? new ReaderAnswer.Events(page, null) : reply);

    assertThat(own().events(LEVEL, at(0), at(3), event -> {}))
        .containsExactly(missing(0, 3, Missing.Reason.VERIFICATION_FAILED));
  }

  @Test
  void readingsPassedOffAsAGap_failOrStayUnverified() {
    upload(0, 100);
    grant(request("part", 10, 20L, null));
    ReaderAnswer gap =
        new ReaderAnswer.Sums(
            List.of(new Segment(FIRST + 10, FIRST + 20, Segment.Kind.GAP, stretchOf(0, 100))),
            List.of());
    owner.beLiedTo(reply -> gap);
    doctor.beLiedTo(reply -> reply instanceof ReaderAnswer.Sums ? gap : reply);

    assertThat(level(10, 20).missing())
        .containsExactly(missing(10, 20, Missing.Reason.VERIFICATION_FAILED));
    assertThat(granted().totals(LEVEL, at(10), at(20)).missing())
        .containsExactly(missing(10, 20, Missing.Reason.UNVERIFIED));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void singleReadingDroppedOrRepeated_fails_andNoneIsShown(boolean repeated) {
    upload(0, 10);
    owner.beLiedTo(
        reply -> {
          if (!(reply instanceof ReaderAnswer.Events events)) {
            return reply;
          }
          List<ReaderAnswer.Payloads> page = new ArrayList<>(events.records());
          ReaderAnswer.Payloads fifth = page.remove(5);
          page.addAll(5, Collections.nCopies(repeated ? 2 : 0, fifth));
          return new ReaderAnswer.Events(page, null);
        });

    List<StreamHistory.Event> shown = new ArrayList<>();
    assertThat(own().events(LEVEL, at(0), at(10), shown::add))
        .containsExactly(missing(0, 10, Missing.Reason.VERIFICATION_FAILED));
    assertThat(shown).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void secondDevice_isAddedToTheFirst_onlyIfItStartedANewChain(boolean cloned) {
    upload(0, 10);
    ChainState backup = watch.chain().state();
    upload(10, 20);
    RangeSum first = stretchOf(0, 20);
    if (cloned) {
      watch.resume(backup);
      record(watch, 19, 20).outbox().clear();
    } else {
      watch.startNewChain(at(20).toEpochMilli());
    }
    upload(20, 30);
    RangeSum second = stretchOf(20, 30);
    // No MAC covers a chain's id, so the server claims another.
    RangeSum relabelled =
        new RangeSum(
            0,
            first.chain() + 1,
            second.borders(),
            second.low(),
            second.high(),
            second.macs(),
            false);
    owner.beLiedTo(
        reply ->
            new ReaderAnswer.Sums(List.of(Segment.sum(first), Segment.sum(relabelled)), List.of()));

    List<Missing> expected = cloned ? List.of(missing(20, 30, Missing.Reason.FORK)) : List.of();
    assertThat(level(0, 30).missing()).isEqualTo(expected);
    ReaderAnswer counts =
        new ReaderAnswer.Sums(
            List.of(
                Segment.sum(firstColumns(first, 2, 1)),
                Segment.sum(firstColumns(relabelled, 2, 1))),
            List.of());
    owner.beLiedTo(reply -> reply instanceof ReaderAnswer.Sums ? counts : reply);
    assertThat(own().events(LEVEL, at(0), at(30), event -> {})).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void gapOfAClone_hidesNoReadingsOfTheOriginal(boolean onANewChain) {
    upload(0, 10);
    ChainState backup = watch.chain().state();
    upload(10, 30);
    RangeSum first = stretchOf(0, 20);
    if (onANewChain) {
      watch.startNewChain(at(10).toEpochMilli());
    } else {
      watch.resume(backup);
    }
    RangeSum gap =
        firstColumns(
            RangeSum.of(CipherRecord.FORMAT.decodeTagged(record(watch, 30, 31).outbox().get(0))),
            3,
            2);
    owner.beLiedTo(
        reply ->
            new ReaderAnswer.Sums(
                List.of(
                    Segment.sum(first), new Segment(FIRST + 20, FIRST + 30, Segment.Kind.GAP, gap)),
                List.of()));

    assertThat(level(0, 30).missing()).containsExactly(missing(20, 30, Missing.Reason.FORK));
  }

  @Test
  void macsInWords_addAsIntegersDo() {
    Random random = new Random(1);
    List<BigInteger> numbers =
        new ArrayList<>(
            List.of(
                BigInteger.ZERO,
                BigInteger.ONE,
                BigInteger.ONE.shiftLeft(64),
                MacField.MODULUS.subtract(BigInteger.ONE)));
    Stream.generate(() -> new BigInteger(127, random)).limit(20).forEach(numbers::add);
    for (BigInteger one : numbers) {
      for (BigInteger other : numbers) {
        long[] sum = MacField.words(List.of(MacField.bytes(one)));
        MacField.add(MacField.words(List.of(MacField.bytes(other))), sum);
        assertThat(sum[1]).isNotNegative();
        assertThat(MacField.bytes(MacField.number(sum[0], sum[1])))
            .isEqualTo(MacField.bytes(one.add(other)));
      }
    }
  }

  @Test
  void schemaVersion_cannotTurnIntegrityOff() {
    assertThatThrownBy(
            () ->
                control(
                    registry ->
                        registry.registerSchema(
                            "next", SCHEMA.replace("integrity: true", "integrity: false"))))
        .hasMessageContaining("integrity was turned off");
  }

  private static RangeSum between(RangeSum sum, Node... borders) {
    return new RangeSum(0, sum.chain(), List.of(borders), sum.low(), sum.high(), sum.macs(), false);
  }

  private static RangeSum firstColumns(RangeSum whole, int width, int columns) {
    return new RangeSum(
        0,
        whole.chain(),
        whole.borders(),
        Words.wrap(Arrays.copyOf(whole.low().array(), width)),
        Words.wrap(Arrays.copyOf(whole.high().array(), width)),
        Words.wrap(Arrays.copyOf(whole.macs().array(), MacField.WORDS * columns)),
        false);
  }

  private RangeSum stretchOf(long from, long until) {
    List<ReaderAnswer> seen = new ArrayList<>();
    owner.beLiedTo(
        reply -> {
          seen.add(reply);
          return reply;
        });
    assertThat(level(from, until).isVerified()).isTrue();
    return ((ReaderAnswer.Sums) seen.get(0)).segments().get(0).rangeSum();
  }
}
