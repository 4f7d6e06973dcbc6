package io.zeph.tests.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.controller.Enrolment;
import io.zeph.controller.GrantInfo;
import io.zeph.controller.GrantRequest;
import io.zeph.controller.PrivacyController;
import io.zeph.controller.internal.LedgerFiles;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.engine.Aes;
import io.zeph.crypto.internal.stream.BorderKey;
import io.zeph.crypto.internal.stream.BorderKeys;
import io.zeph.crypto.internal.stream.RangeKeys;
import io.zeph.crypto.internal.stream.WindowKeys;
import io.zeph.party.internal.keys.FileKeyStore;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.reader.Grant;
import io.zeph.reader.Missing;
import io.zeph.reader.StreamHistory;
import io.zeph.server.internal.runtime.Partitions;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.history.GrantTerms;
import io.zeph.shared.internal.history.KeyEnvelope;
import io.zeph.shared.internal.history.RangeSum;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.history.SealedRequest;
import io.zeph.shared.internal.history.Segment;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.history.StorageCommand;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Reader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GrantsTest extends Archive {
  private static final long FIRST = START.getEpochSecond();

  private final Schema parsed = SchemaParser.parse("schema", SCHEMA);
  private final Column level = parsed.columns().get(0);
  private final Column steps = Column.totals(parsed.attribute("steps").orElseThrow());

  @Test
  void hourlyGrantee_readsHoursAndLonger_andIsRefusedAllElse() {
    upload(0, 7201);
    grant(request("march", 0, 7200L, HOUR));

    assertThat(sums(granted(), 0, 7200, HOUR)).containsExactly(6_481_800L, 19_441_800L);
    assertThat(granted().totals(LEVEL, at(0), at(7200)).isVerified()).isTrue();
    StreamHistory history = granted();
    int asked = doctor.questions();
    for (Runnable outside :
        List.<Runnable>of(
            () -> sums(history, 0, 3600, MINUTE),
            () -> history.totals(LEVEL, at(1), at(3601)),
            () -> sums(history, 0, 7201, HOUR),
            () -> history.totals(List.of("steps"), at(0), at(3600)),
            () -> history.events(LEVEL, at(0), at(3600), event -> {}))) {
      assertThatThrownBy(outside::run)
          .isInstanceOf(PolicyRefusedException.class)
          .hasMessageContaining(
              "'march' has level from 2025-03-01T00:00:00Z until 2025-03-01T02:00:00Z in windows of"
                  + " 1h");
    }
    assertThat(doctor.questions()).isEqualTo(asked);
  }

  /** The grantee has every ciphertext and every envelope, and tries each key that it can derive. */
  @Test
  void hourlyGranteeWithEveryCiphertext_opensNoMinuteShiftedHourLaterTickOrOtherAttribute() {
    List<CipherRecord> records = decode(record(watch, 0, 10_800).outbox());
    watch.upload();
    grant(request("march", 0, 7200L, HOUR));
    grant(
        new GrantRequest(
            OWNER,
            "other",
            owner.publicKey(),
            List.of(STREAM),
            List.of("level", "steps"),
            at(0),
            at(10_800),
            HOUR,
            false));
    List<BorderKey> keys = derivableKeys();

    assertThat(keys).hasSize(2 * 4);
    assertThat(opens(keys, records, level, 0, 3600, expected(0, 3600))).isTrue();
    assertThat(opens(keys, records, level, 0, 60, expected(0, 60))).isFalse();
    assertThat(opens(keys, records, level, 60, 3660, expected(60, 3660))).isFalse();
    assertThat(opens(keys, records, level, 7200, 7201, 7201)).isFalse();
    assertThat(opens(keys, records, level, 7200, 10_800, expected(7200, 10_800))).isFalse();
    assertThat(
            opens(keys, records, steps, 0, 3600, LongStream.range(0, 3600).map(s -> s % 11).sum()))
        .isFalse();
  }

  @Test
  void rangeGranteeWithEveryCiphertext_opensItsOwnTicksAndNeitherNeighbour() {
    List<CipherRecord> records = decode(record(watch, 0, 30).outbox());
    watch.upload();
    grant(request("week", 5, 21L, null));
    List<BorderKey> keys = derivableKeys();

    assertThat(
            IntStream.range(0, 30)
                .filter(tick -> opens(keys, records, level, tick, tick + 1, tick + 1)))
        .containsExactlyElementsOf(IntStream.range(5, 21).boxed().toList());
  }

  @Test
  void grant_ofTenYearsOfSeconds_hasLogarithmicSize() {
    grant(request("decade", -315_360_001, -1L, null));

    assertThat(grantedKeys().epochs().get(0).columns())
        .allMatch(column -> column.cover().size() <= 2 * 29);
  }

  @Test
  void server_refusesWhatTheLibraryWouldNotAsk() {
    upload(0, 10);
    world.jumpTo(at(10_800).toEpochMilli());
    grant(request("march", 0, 7200L, HOUR));
    Bytes id = grantId();

    assertThat(doctor.ask(STREAM, id, null, sumsOf(level, 0, 3600)))
        .isInstanceOf(ReaderAnswer.Sums.class);
    for (ReaderRequest.Subject outside :
        List.of(
            sumsOf(level, 0, 60),
            sumsOf(level, 3600, 10_800),
            sumsOf(level, -3600, 3600),
            sumsOf(steps, 0, 3600),
            new ReaderRequest.Events(LEVEL, new TickRange(FIRST, FIRST + 1), null))) {
      assertThat(doctor.ask(STREAM, id, null, outside))
          .isEqualTo(new ReaderAnswer.Refused(ReaderAnswer.Reason.OUTSIDE_GRANT));
    }
    assertThat(new Reader(world).ask(STREAM, id, null, sumsOf(level, 0, 3600)))
        .isEqualTo(new ReaderAnswer.Refused(ReaderAnswer.Reason.NO_GRANT));
  }

  @Test
  void question_inAnotherReadersName_isNotAnswered() {
    SealedRequest own =
        owner.seal(
            STREAM,
            new ReaderRequest(world.now(), Bytes.EMPTY, null, new ReaderRequest.GrantList(null)));

    assertThat(
            doctor.exchange(
                SealedRequest.FORMAT.encode(
                    new SealedRequest(doctor.keys().publicKeys(), own.id(), STREAM, own.box()))))
        .isEmpty();
    assertThat(rejected("forged")).isEqualTo(1);
  }

  @Test
  void pass_servesOnlyItsReaderItsStreamAndTwelveHours() {
    Partitions partitions = world.service().partitions();
    String neighbour =
        IntStream.range(0, 100)
            .mapToObj(i -> "other-" + i)
            .filter(id -> partitions.ofStream(id) == partitions.ofStream(STREAM))
            .findFirst()
            .orElseThrow();
    enrol("bob", neighbour);
    waitUntil(1);
    SignedCommand pass = ReaderText.parsePass(pass(STREAM, owner)).withoutKeys();
    ReaderAnswer refused = new ReaderAnswer.Refused(ReaderAnswer.Reason.NO_GRANT);
    ReaderRequest.Sums sums = sumsOf(level, 0, 1);

    assertThat(owner.ask(STREAM, Bytes.EMPTY, pass, sums)).isInstanceOf(ReaderAnswer.Sums.class);
    assertThat(doctor.ask(STREAM, Bytes.EMPTY, pass, sums)).isEqualTo(refused);
    assertThat(owner.ask(neighbour, Bytes.EMPTY, pass, sums)).isEqualTo(refused);
    assertThat(
            owner.ask(
                STREAM,
                Bytes.EMPTY,
                SignedCommand.sign(pass.body(), Bytes.EMPTY, owner.keys()),
                sums))
        .isEqualTo(refused);
    world.jumpTo(at(1 + 12 * 3600).toEpochMilli());
    assertThat(owner.ask(STREAM, Bytes.EMPTY, pass, sums)).isEqualTo(refused);
  }

  @Test
  void grantThatItsOwnerDidNotSign_isRefusedByTheReader() {
    upload(0, 10);
    grant(request("week", 0, 10L, null));

    assertThatThrownBy(() -> doctor.builder().owner("bob").build().open(STREAM))
        .hasMessageContaining("no grant for the stream 'watch' from 'bob'");
    doctor.beLiedTo(
        reply ->
            reply instanceof ReaderAnswer.Keys keys
                ? new ReaderAnswer.Keys(
                    SignedCommand.sign(
                        keys.grant().body(), keys.grant().sealedKeys(), world.service().keys()))
                : reply);
    assertThatThrownBy(this::granted).hasMessageContaining("its owner has not signed it");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 60})
  void openEndedGrant_growsWithTime_andHoldsNoKeyPastItsStop(long seconds) {
    upload(0, 120);
    grant(request("care", 0, null, Duration.ofSeconds(seconds)));
    assertThatThrownBy(() -> sums(granted(), 0, 180, MINUTE))
        .isInstanceOf(PolicyRefusedException.class);
    upload(120, 240);
    waitUntil(240);
    assertThat(sums(granted(), 180, 240, MINUTE)).containsExactly(expected(180, 240));

    upload(240, 300);
    control(registry -> registry.grants().stop(OWNER, "care"));
    upload(300, 600);
    waitUntil(600);

    assertThat(sums(granted(), 0, 300, MINUTE)).hasSize(5);
    assertThat(grantedKeys().epochs().get(0).range()).isEqualTo(new TickRange(FIRST, FIRST + 300));
    assertThat(states()).containsExactly(GrantInfo.State.STOPPED);
  }

  @Test
  void endedGrant_isAnsweredNoMore_evenIfItIsSentAgainOrShownAsAPass() {
    upload(0, 10);
    grant(request("week", 0, 10L, null));
    StreamHistory history = granted();
    SignedCommand copy = signedGrant();

    control(registry -> registry.grants().end(OWNER, "week"));
    world.logs().append(world.topics().records(), STREAM, SignedCommand.FORMAT.encode(copy));

    assertThatThrownBy(() -> history.totals(LEVEL, at(0), at(10)))
        .isInstanceOf(PolicyRefusedException.class)
        .hasMessageContaining("has ended");
    assertThat(doctor.ask(STREAM, Bytes.EMPTY, copy, sumsOf(level, 0, 1)))
        .isEqualTo(new ReaderAnswer.Refused(ReaderAnswer.Reason.NO_GRANT));
    assertThat(doctor.library().grants()).isEmpty();
    assertThat(states()).containsExactly(GrantInfo.State.ENDED);
  }

  @Test
  void restoredLedger_releasesNoMoreKeys_andEndsTheGrantsThatItDoesNotKnow(@TempDir Path folder) {
    PartyKeyStore keys = new FileKeyStore(folder.resolve("key"));
    ControllerNode first = world.addController(LedgerFiles.open(folder.resolve("first")), keys);
    first.host().apply(world.now(), registry -> registry.registerSchema("schema", SCHEMA));
    world.enrol(first, List.of(Enrolment.of("bob", "other", "Watch")));
    GrantRequest care =
        new GrantRequest(
            "bob", "care", doctor.publicKey(), List.of("other"), LEVEL, at(0), null, null, false);
    first.host().apply(world.now(), registry -> registry.grants().grant(care, false));
    world.settle();
    first.host().backUp(folder.resolve("backup"));
    GrantRequest later =
        new GrantRequest(
            "bob", "later", owner.publicKey(), List.of("other"), LEVEL, at(0), null, null, false);
    first.host().apply(world.now(), registry -> registry.grants().grant(later, true));
    assertThat(owner.library().grants()).hasSize(1);
    first.crash();
    world.jumpTo(at(1).toEpochMilli());

    world.loseJournal();
    PrivacyController.restore(folder.resolve("backup"), folder.resolve("second"));
    ControllerNode second = world.addController(LedgerFiles.open(folder.resolve("second")), keys);
    world.jumpTo(at(600).toEpochMilli());
    second.host().process(List.of(), world.now());

    assertThat(doctor.library().grants()).map(Grant::until).containsExactly(at(0));
    assertThat(owner.library().grants()).isEmpty();
    assertThat(
            second
                .host()
                .<List<GrantInfo>>change(world.now(), registry -> registry.grants().list("bob")))
        .as("the most that the lost ledger can have released")
        .map(GrantInfo::releasedUntil)
        .containsExactly(at(1));
  }

  @Test
  void fineGrant_handsOverOnABorderOfACoarseOneThatReachesFurther() {
    upload(0, 240);
    grant(request("fine", 0, 90L, null));
    grant(request("coarse", 60, 240L, MINUTE));

    assertThat(sums(granted(), 0, 240, MINUTE.multipliedBy(4))).containsExactly(expected(0, 240));
  }

  @Test
  void grants_ofUnrelatedResolutions_handOverOnABorderOfBoth() {
    upload(0, 240);
    grant(request("twenties", 0, 100L, Duration.ofSeconds(20)));
    grant(request("thirties", 60, 240L, Duration.ofSeconds(30)));

    assertThat(sums(granted(), 0, 240, MINUTE.multipliedBy(4))).containsExactly(expected(0, 240));
  }

  @Test
  void grants_ofOneStream_areBoundedAtTheControllerAndTheServer() {
    Stranger eve = new Stranger(world);
    eve.announce(annotation());
    for (int i = 1; i <= GrantTerms.MAX_PER_STREAM + 1; i++) {
      eve.send(eve.grant(new Reader(world), i));
    }
    host.host()
        .apply(
            world.now(),
            registry ->
                IntStream.range(0, GrantTerms.MAX_PER_STREAM)
                    .forEach(i -> registry.grants().grant(request("v" + i, -2, -1L, null), true)));
    world.settle();

    assertThat(rejected("flood")).isEqualTo(1);
    assertThatThrownBy(() -> grant(request("more", -2, -1L, null)))
        .hasMessageContaining("has 500 grants already");
  }

  @Test
  void grant_ofEveryRangeOfSixteenTicks_readsEachOfThem() {
    upload(0, 16);
    for (int from = 0; from < 16; from++) {
      for (long until = from + 1L; until <= 16; until++) {
        String view = from + "-" + until;
        grant(request(view, from, until, null));
        assertThat(sums(granted(), from, until, Duration.ofSeconds(1)))
            .isEqualTo(LongStream.rangeClosed(from + 1, until).boxed().toList());
        assertThat(grantedKeys().epochs().get(0).range())
            .isEqualTo(new TickRange(FIRST + from, FIRST + until));
        control(registry -> registry.grants().end(OWNER, view));
      }
    }
  }

  @Test
  void strangersDamagedGrant_spoilsNoOther() {
    upload(0, 10);
    grant(request("week", 0, 10L, null));
    Stranger eve = new Stranger(world);
    eve.announce(annotation());
    eve.send(eve.grant(doctor, 1));

    assertThat(doctor.library().grants()).map(Grant::stream).containsExactly(STREAM);
    assertThatThrownBy(() -> doctor.library().open("junk")).hasMessageContaining("is damaged");
  }

  @Test
  void resolutionAddedLater_joinsTheEarlierGrant() {
    upload(0, 7200);
    grant(request("therapy", 0, 3600L, MINUTE));
    grant(request("after", 3600, 7200L, HOUR));

    assertThat(sums(granted(), 0, 120, MINUTE)).containsExactly(expected(0, 60), expected(60, 120));
    assertThat(granted().totals(LEVEL, at(60), at(7200)).sum("level").longValue())
        .isEqualTo(expected(60, 7200));
    assertThatThrownBy(() -> sums(granted(), 3600, 3660, MINUTE))
        .isInstanceOf(PolicyRefusedException.class);
  }

  @Test
  void view_spansStreamsInSeveralPartitions_butNoOtherOwners() {
    List<String> streams = List.of("a", "b", "c", "d", "e");
    control(
        registry ->
            registry.enrol(streams.stream().map(id -> Enrolment.of(OWNER, id, "Watch")).toList()));
    enrol("bob", "other");
    Function<List<String>, GrantRequest> of =
        some ->
            new GrantRequest(
                OWNER, "all", doctor.publicKey(), some, LEVEL, at(-60), at(0), MINUTE, false);

    assertThatThrownBy(() -> grant(of.apply(List.of("a", "other"))))
        .isInstanceOf(InvalidInputException.class);
    grant(of.apply(streams));

    assertThat(doctor.library().grants())
        .containsExactlyElementsOf(
            streams.stream()
                .map(id -> new Grant(OWNER, "all", id, LEVEL, at(-60), at(0), MINUTE, false))
                .toList());
  }

  @Test
  void rawGrant_opensSingleReadingsInItsRange() {
    upload(0, 10);
    grantReadings(LEVEL, 2, 4);
    List<Object> values = new ArrayList<>();

    assertThat(
            granted().events(LEVEL, at(2), at(4), event -> values.add(event.values().get("level"))))
        .isEmpty();
    assertThat(values).containsExactly(3L, 4L);
  }

  @Test
  void rawGrant_holdsNoPayloadKeyOfAnotherAttribute_andHasNoResolution() {
    upload(0, 60);
    grantReadings(List.of("steps"), 0, 60);

    assertThat(grantedKeys().epochs().get(0).payloadCovers()).isEmpty();
    assertThatThrownBy(
            () ->
                grant(
                    new GrantRequest(
                        OWNER,
                        "both",
                        doctor.publicKey(),
                        List.of(STREAM),
                        LEVEL,
                        at(0),
                        at(60),
                        MINUTE,
                        true)))
        .hasMessageContaining("finer than any resolution");
  }

  @Test
  void coarseGrant_hasNoKeyInTheWindowOfANewDevice_andTakesNoGapForIt() {
    record(watch, 0, 300).upload();
    record(replaceWatch(100), 100, 300).upload();
    grant(request("week", 0, 180L, MINUTE));
    RangeSum any =
        ((ReaderAnswer.Sums) doctor.ask(STREAM, grantId(), null, sumsOf(level, 0, 60)))
            .segments()
            .get(0)
            .rangeSum();
    RangeSum across =
        new RangeSum(
            0,
            0,
            List.of(any.first(), new Node(FIRST + 180, false, any.last().nonce())),
            any.low(),
            any.high(),
            any.macs(),
            false);
    ReaderAnswer gap =
        new ReaderAnswer.Sums(
            List.of(new Segment(FIRST + 60, FIRST + 120, Segment.Kind.GAP, across)), List.of());
    doctor.beLiedTo(reply -> reply instanceof ReaderAnswer.Sums ? gap : reply);

    assertThat(grantedKeys().epochs())
        .map(GrantKeys.OfEpoch::range)
        .containsExactly(new TickRange(FIRST, FIRST + 60), new TickRange(FIRST + 120, FIRST + 180));
    assertThat(granted().totals(LEVEL, at(60), at(120)).missing())
        .containsExactly(missing(60, 120, Missing.Reason.FINER_THAN_GRANT));
  }

  @Test
  void endedGrant_withoutAnEnd_getsNoMoreKeys() {
    upload(0, 10);
    grant(request("care", 0, null, null));
    control(registry -> registry.grants().end(OWNER, "care"));
    upload(10, 200);

    control(registry -> registry.grants().release(OWNER, "care", world.now()));

    assertThat(doctor.library().grants()).isEmpty();
  }

  @Test
  void grantWithoutRaw_holdsNoPayloadKey() {
    upload(0, 10);
    grant(request("week", 0, 10L, null));

    assertThat(grantedKeys().epochs().get(0).payloadCovers()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "7200, 10800, 1, from 2025-03-01T01:00:00Z until 2025-03-01T02:00:00Z",
    "3600, 7200, 1,",
    "14400, 18000, 1,",
    "0, 3600, 60,",
    "600, 3600, 60, from 2025-03-01T00:00:00Z until 2025-03-01T00:10:00Z",
    "0, 600, 60, from 2025-03-01T00:10:00Z until 2025-03-01T01:00:00Z",
    "0, 4800, 2400, in shorter windows than either grant allows"
  })
  void secondGrant_isRefusedWithAWarning_ifBothRevealMore(
      long from, long until, long seconds, String warning) {
    world.jumpTo(at(20_000).toEpochMilli());
    grant(request("first", 0, 3600L, HOUR));
    control(registry -> registry.grants().end(OWNER, "first"));
    Runnable second =
        () ->
            control(
                registry ->
                    registry
                        .grants()
                        .grant(request("second", from, until, Duration.ofSeconds(seconds)), false));

    if (warning == null) {
      second.run();
    } else {
      assertThatThrownBy(second::run)
          .isInstanceOf(PolicyRefusedException.class)
          .hasMessageContaining(warning);
    }
    assertThat(states()).hasSize(warning == null ? 2 : 1);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 3600, 3600, from must be on a border of 1h",
    "0, 3601, 3600, until must be on a border of 1h",
    "3600, 3600, 3600, until must be later than from",
    "0, 7000, 7000, must divide the schema's skipBorders of 4h",
    "0, 3600, 0, must be a multiple of the tick",
    "-999999960, 0, 60, windows in the past"
  })
  void grant_withWrongTimes_saysWhy(long from, long until, long seconds, String message) {
    assertThatThrownBy(() -> grant(request("v", from, until, Duration.ofSeconds(seconds))))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  private List<GrantInfo.State> states() {
    return host.host().change(world.now(), registry -> registry.grants().list(OWNER)).stream()
        .map(GrantInfo::state)
        .toList();
  }

  private static ReaderRequest.Sums sumsOf(Column column, long from, long until) {
    return new ReaderRequest.Sums(List.of(column.id()), List.of(FIRST + from, FIRST + until));
  }

  /** All border keys that the doctor's grant yields, as a cover of ticks or of any envelope. */
  private List<BorderKey> derivableKeys() {
    long resolution = ((StorageCommand.Grant) signedGrant().body().command()).terms().resolution();
    List<KeyEnvelope> envelopes =
        world.logs().of(world.topics().records()).stream()
            .filter(message -> SignedCommand.FORMAT.matches(message.value()))
            .map(message -> SignedCommand.FORMAT.decode(message.value()).body().command())
            .flatMap(
                command ->
                    command instanceof StorageCommand.Envelopes some
                        ? some.envelopes().stream()
                        : Stream.empty())
            .toList();
    GrantKeys.OfEpoch epoch = grantedKeys().epochs().get(0);
    TickRange range = epoch.range();
    Set<List<BorderKey>> keys = new LinkedHashSet<>();
    for (GrantKeys.OfColumn column : epoch.columns()) {
      List<BorderKeys> sources = new ArrayList<>();
      if (resolution == 1) {
        sources.add(
            new RangeKeys(
                range.from(), range.until(), column.cover(), column.closing(), parsed.skipTicks()));
      } else {
        WindowKeys windows =
            new WindowKeys(range.from(), range.until(), resolution, column.cover());
        envelopes.forEach(
            envelope -> sources.add(windows.in(tick -> Optional.of(envelope.sealed()))));
      }
      for (BorderKeys source : sources) {
        for (long tick = range.from() - resolution;
            tick <= range.until() + resolution;
            tick += resolution) {
          keys.add(
              Stream.concat(
                      source.opening(tick).stream(), source.closing(tick + resolution).stream())
                  .toList());
        }
      }
    }
    return keys.stream().flatMap(List::stream).toList();
  }

  private boolean opens(
      List<BorderKey> keys,
      List<CipherRecord> records,
      Column column,
      int from,
      int until,
      long sum) {
    int offset =
        parsed.columns().subList(0, parsed.columns().indexOf(column)).stream()
            .mapToInt(Column::width)
            .sum();
    long ciphertext =
        records.subList(from, until).stream()
            .mapToLong(each -> each.values().array()[offset + 1])
            .sum();
    Set<Long> closing = pads(keys, records.get(until - 1).head().node());
    return pads(keys, records.get(from).tail().node()).stream()
        .anyMatch(pad -> closing.contains(ciphertext + pad - sum));
  }

  private static Set<Long> pads(List<BorderKey> keys, Node node) {
    Set<Long> pads = new HashSet<>();
    for (BorderKey key : keys) {
      long[] pad = new long[2];
      new Aes().addKeystream(key.pad().expose(), node.nonce().toArray(), 1, pad, 0, 2);
      pads.add(pad[1]);
    }
    return pads;
  }

  private static List<CipherRecord> decode(List<byte[]> records) {
    return records.stream().map(CipherRecord.FORMAT::decodeTagged).toList();
  }
}
