package io.zeph.tests.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.crypto.internal.stream.CountMac;
import io.zeph.crypto.internal.stream.StreamAuth;
import io.zeph.server.internal.runtime.StreamMaps;
import io.zeph.server.internal.storage.RecordLog;
import io.zeph.server.internal.storage.RecordSource;
import io.zeph.server.internal.storage.index.Index;
import io.zeph.server.internal.storage.index.WorkBudget;
import io.zeph.shared.internal.history.RangeSum;
import io.zeph.shared.internal.history.Segment;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.wire.Format;
import io.zeph.tests.world.MemoryStore;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The index alone, against sums of single records. */
class IndexTest extends Archive {
  private static final long FIRST = START.getEpochSecond();

  private final MemoryStore records = new MemoryStore();
  private final MemoryStore state = new MemoryStore();
  private final StreamMaps maps = new StreamMaps();
  private final RecordLog log = new RecordLog(records, maps);
  private Annotation annotation = annotation();

  private Index index = restart();

  @Override
  String schema() {
    return "{name: Watch, tick: 1s, skipBorders: 100s, streamAttributes: [{name: level, type:"
        + " integer, min: 0, max: 1000000}]}";
  }

  @Test
  void sums_ofDigestsAndOfRolledUpTime_stillProveTheirCounts() {
    chain(200).forEach(this::add);
    build();
    index.rollUpStep(STREAM, new TickRange(FIRST, FIRST + 50), 50, new WorkBudget(Long.MAX_VALUE));
    RangeSum sum = read(0, 200, new WorkBudget(Long.MAX_VALUE)).get(0).rangeSum();
    long[] macs = sum.macs().array();

    try (CountMac mac =
        new CountMac(StreamAuth.create(watch.credentials().master(), STREAM, 0), 1)) {
      assertThat(sum.rolledUp()).isTrue();
      assertThat(
              mac.verify(
                  sum.first(),
                  sum.last(),
                  Arrays.copyOf(sum.low().array(), 1),
                  Arrays.copyOf(sum.high().array(), 1),
                  MacField.bytes(
                      Arrays.copyOfRange(macs, macs.length - MacField.WORDS, macs.length))))
          .isTrue();
    }
  }

  @Test
  void everyRangeOfASmallTree_isTheSumOfItsRecords() {
    List<byte[]> all = chain(200);
    all.forEach(this::add);
    build();

    for (int from = 0; from < 200; from++) {
      long sum = 0;
      for (int until = from + 1; until <= 200; until++) {
        sum += decode(all.get(until - 1)).values().array()[1];
        List<Segment> segments = read(from, until, new WorkBudget(Long.MAX_VALUE));
        assertThat(segments).hasSize(1);
        assertThat(segments.get(0).rangeSum().low().array()[1]).isEqualTo(sum);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void query_readsAtMost126EntriesALevel_inWhateverOrderRecordsCame(boolean shuffled) {
    List<byte[]> all = chain(17_000);
    long[] prefix = new long[all.size() + 1];
    for (int i = 0; i < all.size(); i++) {
      prefix[i + 1] = prefix[i] + decode(all.get(i)).values().array()[1];
    }
    Random random = new Random(1);
    if (shuffled) {
      Collections.shuffle(all, random);
    }
    for (byte[] record : all) {
      add(record);
      if (random.nextInt(500) == 0) {
        index = random.nextBoolean() ? restart() : index;
        index.step();
      }
    }
    build();

    int most = 0;
    for (int i = 0; i < 300; i++) {
      int from = 64 * random.nextInt(100) + (int) Math.floorMod(1 - FIRST, 64L);
      int until =
          i % 2 == 0
              ? from + 64 * (1 + random.nextInt(160)) - 2
              : from + 1 + random.nextInt(10_000);
      WorkBudget budget = new WorkBudget(Long.MAX_VALUE);
      assertThat(read(from, until, budget).get(0).rangeSum().low().array()[1])
          .isEqualTo(prefix[until] - prefix[from]);
      most = Math.max(most, Collections.max(budget.readsByLevel()));
    }
    assertThat(most).isEqualTo(126);
  }

  @Test
  void query_readsAtMost126EntriesALevel_alsoFromAndIntoGaps() {
    // Gaps cross the borders of blocks, and one holds all of a block of level 2.
    int shift = (int) Math.floorMod(-FIRST, 4096L);
    IntPredicate silent = tick -> (tick + 1) % 4096 < 2 || (tick + 1) % 640 < 2 || tick / 4096 == 4;
    List<CipherRecord> all =
        chain(shift + 6 * 4096, second -> second < shift || !silent.test(second - shift)).stream()
            .filter(this::add)
            .map(IndexTest::decode)
            .toList();
    build();

    for (int from : List.of(0, 1, 640, 641, 4095, 4096, 4097)) {
      for (int until : List.of(8191, 8192, 8959, 8960, 12_287, 12_288, 20_479, 24_575)) {
        WorkBudget budget = new WorkBudget(Long.MAX_VALUE);
        List<Segment> segments = read(shift + from, shift + until, budget);

        TickRange range = new TickRange(FIRST + shift + from, FIRST + shift + until);
        assertThat(segments)
            .map(Segment::kind)
            .containsOnlyOnce(Segment.Kind.SUM)
            .isSubsetOf(Segment.Kind.SUM, Segment.Kind.GAP);
        assertThat(
                segments.stream()
                    .filter(each -> each.kind() == Segment.Kind.SUM)
                    .mapToLong(each -> each.rangeSum().low().array()[1])
                    .sum())
            .isEqualTo(
                all.stream()
                    .filter(
                        each -> range.holds(each.tail().node().tick(), each.head().node().tick()))
                    .mapToLong(each -> each.values().array()[1])
                    .sum());
        assertThat(Collections.max(budget.readsByLevel())).isLessThanOrEqualTo(126);
      }
    }
  }

  @Test
  void forkedTick_isSkipped_howeverManyRecordsClaimIt() {
    List<byte[]> all = chain(10);
    all.forEach(this::add);
    CipherRecord fifth = decode(all.get(5));
    for (int branch = 0; branch < 5000; branch++) {
      add(copy(fifth, new Node(FIRST + 6, false, new Nonce(branch, 1)), List.of()));
    }
    WorkBudget budget = new WorkBudget(Long.MAX_VALUE);

    assertThat(read(0, 10, budget))
        .extracting(Segment::kind, Segment::untilTick)
        .containsExactly(
            tuple(Segment.Kind.SUM, FIRST + 5),
            tuple(Segment.Kind.FORK, FIRST + 6),
            tuple(Segment.Kind.SUM, FIRST + 10));
    assertThat(budget.readsByLevel().get(0)).isLessThan(100);
  }

  @Test
  void effort_isChargedForPayloadsToo() {
    List<Bytes> payload = List.of(Bytes.of(new byte[100 * 1024]));
    chain(50).stream()
        .map(IndexTest::decode)
        .forEach(each -> add(copy(each, each.head().node(), payload)));
    WorkBudget budget = new WorkBudget(1000);

    assertThat(read(0, 50, budget)).map(Segment::untilTick).containsExactly(FIRST + 9);
    assertThat(index.purgeStep(STREAM, deleted(0, 50))).isEqualTo(FIRST + 19);
  }

  @Test
  void digestsOutsideTheirEpoch_areNotReadWithoutEnd() {
    chain(250_000).forEach(this::add);
    build();
    Annotation.Epoch first = annotation.epochs().get(0);
    Annotation.Epoch usurper =
        new Annotation.Epoch(1, 0, first.slots(), List.of(), false, Bytes.EMPTY, null);
    annotation =
        new Annotation(
            annotation.deployment(),
            STREAM,
            2,
            annotation.certificate(),
            annotation.schema(),
            annotation.tickMillis(),
            annotation.skipTicks(),
            Map.of(),
            annotation.policy(),
            0,
            List.of(first, usurper));
    WorkBudget budget = new WorkBudget(1000);

    List<Segment> segments = read(0, 250_000, budget);

    assertThat(segments).allMatch(segment -> segment.kind() == Segment.Kind.HOLE);
    assertThat(budget.readsByLevel().get(0).intValue()).isLessThan(220_000);
  }

  @Test
  void recordsOutsideTheirEpoch_areNotReadWithoutEnd() {
    List<Bytes> payload = List.of(Bytes.of(new byte[900 * 1024]));
    CipherRecord first = decode(chain(1).get(0));
    CipherRecord foreign =
        new CipherRecord(
            STREAM, 7, 0, first.tail(), first.head(), null, first.values(), payload, List.of());
    int[] reads = {0};
    RecordSource endless =
        new RecordSource() {
          @Override
          public void read(
              String stream, long afterTick, long lastTick, RecordSource.Reader reader) {
            while (reads[0] < 10_000 && reader.read(foreign)) {
              reads[0]++;
            }
          }

          @Override
          public void readAfter(
              String stream, Node head, long lastTick, RecordSource.Reader reader) {
            throw new AssertionError();
          }

          @Override
          public void delete(String stream, Node head) {
            throw new AssertionError();
          }
        };
    index = new Index(endless, records, state, maps, stream -> Optional.of(annotation));

    assertThat(read(0, 100, new WorkBudget(1000)))
        .containsExactly(Segment.without(FIRST, FIRST + 1, Segment.Kind.HOLE));
    assertThat(reads[0]).isLessThan(300);
  }

  @Test
  void recordsInOrder_costOneDigestFor64() {
    chain(6400).forEach(this::add);
    build();

    assertThat(records.entries().size() - 6400).isBetween(100, 103);
  }

  /** A bit for each tick says what must be there, whatever was lost, came late or was replaced. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void lossesRollUpsAndDeletions_leaveExactlyTheRest(long seed) {
    Random random = new Random(seed);
    List<byte[]> all = chain(9000);
    BitSet present = new BitSet();
    for (int round = 0; round < 25; round++) {
      int from = random.nextInt(9000);
      int until = Math.min(9000, from + 1 + random.nextInt(round % 5 == 4 ? 400 : 4000));
      TickRange range = new TickRange(FIRST + from, FIRST + until).wholeWindows(50);
      if (round % 5 == 4 && index.markDeleted(STREAM, range)) {
        present.clear((int) (range.from() - FIRST), (int) (range.until() - FIRST));
        for (long at = range.from(); at < range.until(); ) {
          at = index.purgeStep(STREAM, new TickRange(at, range.until()));
        }
      } else if (round % 5 == 3) {
        for (long at = range.from(); at < range.until(); ) {
          at = index.rollUpStep(STREAM, new TickRange(at, range.until()), 50, new WorkBudget(1));
        }
      } else {
        IntStream.range(from, until).filter(tick -> add(all.get(tick))).forEach(present::set);
      }
      if (random.nextBoolean()) {
        build();
      }
      index = random.nextInt(4) == 0 ? restart() : index;
      check(all, present, 50 * random.nextInt(40), 9000 - 50 * random.nextInt(40));
    }
  }

  private void check(List<byte[]> all, BitSet present, int from, int until) {
    long at = FIRST + from;
    for (Segment segment : read(from, until, new WorkBudget(Long.MAX_VALUE))) {
      assertThat(segment.fromTick()).isEqualTo(at);
      at = segment.untilTick();
      int first = (int) (segment.fromTick() - FIRST);
      int end = (int) (at - FIRST);
      boolean sum = segment.kind() == Segment.Kind.SUM;
      assertThat(present.get(first, end).cardinality()).isEqualTo(sum ? end - first : 0);
      if (sum) {
        assertThat(segment.rangeSum().low().array()[1])
            .isEqualTo(
                all.subList(first, end).stream()
                    .mapToLong(each -> decode(each).values().array()[1])
                    .sum());
      }
    }
    assertThat(at).isEqualTo(FIRST + until);
  }

  private Index restart() {
    return new Index(log, records, state, maps, stream -> Optional.of(annotation));
  }

  private TickRange deleted(int from, int until) {
    TickRange range = new TickRange(FIRST + from, FIRST + until);
    index.markDeleted(STREAM, range);
    return range;
  }

  private static byte[] copy(CipherRecord record, Node head, List<Bytes> payloads) {
    return CipherRecord.FORMAT.encodeTagged(
        new CipherRecord(
            STREAM,
            0,
            record.chain(),
            record.tail(),
            new Mark(head, 0, Bytes.EMPTY),
            null,
            record.values(),
            payloads,
            List.of()),
        (bytes, length) -> new byte[Format.TAG_LENGTH]);
  }

  private List<byte[]> chain(int ticks) {
    return chain(ticks, second -> true);
  }

  private List<byte[]> chain(int ticks, IntPredicate hasReading) {
    IntStream.range(0, ticks)
        .filter(hasReading)
        .forEach(second -> watch.read(at(second).toEpochMilli(), Map.of("level", second)));
    return watch.advance(at(ticks).toEpochMilli()).outbox();
  }

  private boolean add(byte[] bytes) {
    CipherRecord record = decode(bytes);
    boolean added = index.admits(record) && log.add(record, bytes);
    if (added) {
      index.add(record, annotation.skipTicks());
    }
    return added;
  }

  private void build() {
    while (index.hasWork()) {
      index.step();
    }
  }

  private List<Segment> read(int from, int until, WorkBudget budget) {
    return index.read(
        STREAM, new TickRange(FIRST + from, FIRST + until), Integer.MAX_VALUE, budget);
  }

  private static CipherRecord decode(byte[] bytes) {
    return CipherRecord.FORMAT.decodeTagged(bytes);
  }
}
