package io.zeph.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.report.DeviceKey;
import io.zeph.crypto.internal.report.LightKeys;
import io.zeph.crypto.internal.report.ProofStatement;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.crypto.internal.stream.StreamAuth;
import io.zeph.producer.internal.chain.Chain;
import io.zeph.producer.internal.chain.ChainState;
import io.zeph.producer.internal.chain.ClockLimits;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.report.ReportLayout;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.report.RoundOutput;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A two-server device sends one report a round, whatever happens to it. */
class ReportingTest {
  private static final String YAML =
      """
      name: Sensor
      tick: 1s
      maxEventsPerTick: 1
      streamAttributes:
        - {name: level, type: integer, min: 0, max: 1000000}
      streamPolicyOptions:
        - {name: proved, option: aggregate, clients: [3], window: [10m], protocol: two-server}
      """;
  private static final long ROUND = 600;

  private final SecureRandom random = new SecureRandom();
  private final Schema schema = SchemaParser.parse("schema", YAML);
  private final PrivateKeys service = PrivateKeys.generate(random);
  private final Secret master = Secret.random(32, random);
  private final ReportTerms terms =
      ReportTerms.of(
              schema,
              PolicyParser.parse("policy", "privacyPolicy: {level: proved}", schema).policy(),
              "service")
          .orElseThrow();
  private final TestStream stream =
      new TestStream(
          schema,
          new Credentials(
              "zeph",
              "meter",
              0,
              0,
              master,
              YAML,
              List.of(),
              false,
              new Credentials.Reporting(terms, service.publicKeys(), 0, Long.MAX_VALUE),
              true));
  private final Device device = new Device();

  @TempDir Path state;

  @BeforeAll
  static void needsRust() {
    assumeTrue(Reports.isAvailable());
  }

  @Test
  void restarts_insideAndAcrossARound_loseNoReadingAndStoreNoneInTheClear() throws IOException {
    readAt(1, 777_001);
    readAt(2, 20);
    for (Path file : Device.files(state)) {
      assertThat(HexFormat.of().formatHex(Files.readAllBytes(file)))
          .doesNotContain(HexFormat.of().toHexDigits(777_021L));
    }

    readAt(2 * ROUND - 1, 300);
    readAt(2 * ROUND, 0);

    assertThat(totals(device.arrived())).containsExactly("0: 777021", "1: 300");
  }

  @Test
  void reportThatDidNotArrive_isSentAgainAsTheSameBytes() {
    readAt(1, 5);
    device.online.set(false);
    readAt(ROUND, 6);

    device.online.set(true);
    readAt(ROUND + 1, 7);

    assertThat(device.attempts.stream().filter(Report.FORMAT::matches).map(Bytes::of).distinct())
        .hasSize(1);
    assertThat(totals(device.arrived())).first().isEqualTo("0: 5");
    assertThat(device.arrived()).allMatch(record -> KafkaGateway.streamOf(record).equals("meter"));
  }

  @Test
  void clockThatIsPutBack_bringsNoRoundAgain_andOneThatWasAheadCostsNone() {
    readAt(1, 5);
    readAt(ROUND, 1);
    readAt(100_000 * ROUND, 6);
    readAt(100_001 * ROUND, 7);
    readAt(2, 8);
    readAt(2 * ROUND, 9);
    readAt(3 * ROUND, 0);

    assertThat(totals(device.arrived())).containsExactly("0: 5", "100000: 6", "2: 9");
  }

  /** A restored image starts at its saved time, until its clock is set. */
  @ParameterizedTest
  @CsvSource({"1, 0", "600, 1"})
  void savedRound_afterTheClockJumps_isReportedOnlyIfItWasFull(int readings, int reports) {
    ChainState saved;
    try (Chain chain = start()) {
      LongStream.range(0, readings)
          .forEach(tick -> chain.add(stream.reading(1), millis(tick), record -> {}));
      chain.flush(record -> {});
      saved = chain.state();
    }

    List<byte[]> sent = new ArrayList<>();
    try (Chain chain = resume(schema, saved, ClockLimits.forDevice(schema))) {
      chain.advance(millis(readings - 1), sent::add);
      chain.advance(millis(3 * ROUND), sent::add);
    }

    assertThat(totals(sent)).hasSize(reports);
  }

  /** The backup holds no round, or one that the readings after the restore fill. */
  @ParameterizedTest
  @CsvSource({"0, 0, 1", "0, 0, 2", "599, 599, 1", "1, 1200, 2"})
  void readingsOnARestoredImagesOldClock_areNotReportedOnceItIsSet(
      int before, long oldClock, int after) {
    ChainState saved;
    try (Chain chain = start()) {
      LongStream.range(0, before)
          .forEach(tick -> chain.add(stream.reading(1), millis(tick), record -> {}));
      chain.advance(millis(before), record -> {});
      saved = chain.state();
    }

    List<byte[]> sent = new ArrayList<>();
    try (Chain chain = resume(schema, saved, ClockLimits.forDevice(schema))) {
      chain.skipTo(millis(oldClock), sent::add);
      LongStream.range(oldClock, oldClock + after)
          .forEach(tick -> chain.add(stream.reading(1), millis(tick), sent::add));
      chain.flush(sent::add);
      chain.add(stream.reading(7), millis(5 * ROUND), sent::add);
      chain.advance(millis(6 * ROUND), sent::add);
    }

    assertThat(totals(sent)).containsExactly("5: 7");
  }

  /** Less a report of zeros, the one that was really sent would be in the clear. */
  @Test
  void restoredImage_thatIsPresentWhenIdle_sendsNoZerosForTheRoundsThatItsClockLeaps() {
    Schema present = SchemaParser.parse("schema", YAML + "idle: present\n");
    ChainState saved;
    try (Chain chain = start()) {
      saved = chain.state();
    }

    List<byte[]> sent = new ArrayList<>();
    try (Chain chain = resume(present, saved, ClockLimits.forDevice(present))) {
      chain.skipTo(millis(0), sent::add);
      chain.advance(millis(3 * ROUND), sent::add);
      chain.advance(millis(4 * ROUND), sent::add);
    }

    assertThat(totals(sent, present)).containsExactly("3: 0");
  }

  @Test
  void sparseEventTimes_afterARestart_loseOnlyTheSavedRound() {
    ChainState saved;
    try (Chain chain = start()) {
      chain.add(stream.reading(5), millis(0), record -> {});
      chain.flush(record -> {});
      saved = chain.state();
    }

    List<byte[]> sent = new ArrayList<>();
    try (Chain chain = resume(schema, saved, ClockLimits.NONE)) {
      chain.add(stream.reading(6), millis(3 * ROUND), sent::add);
      chain.advance(millis(9 * ROUND), sent::add);
    }

    assertThat(totals(sent)).containsExactly("3: 6");
  }

  @ParameterizedTest
  @ValueSource(strings = {"elsewhere", "over the files", "into the emptied folder"})
  void restoredBackup_sendsRecordsButNoMoreReports(String where, @TempDir Path backup)
      throws IOException {
    readAt(1, 5);
    Device.copy(state, backup);
    readAt(2, 20);
    readAt(ROUND, 0);
    if (where.equals("into the emptied folder")) {
      for (Path file : Device.files(state)) {
        Files.delete(file);
      }
    }
    state = where.equals("elsewhere") ? backup : Device.copy(backup, state);
    int before = device.arrived().size();

    readAt(ROUND + 1, 6);
    readAt(2 * ROUND, 7);
    readAt(3 * ROUND, 0);

    assertThat(totals(device.arrived())).containsOnly("0: 25");
    assertThat(device.arrived()).hasSizeGreaterThan(before);
    try (ZephProducer producer = device.builder(state).open(stream.text())) {
      assertThat(producer.failure().orElseThrow()).hasMessageContaining("is a copy");
    }
  }

  @Test
  void backupOfARunningDevice_restoredInPlaceAfterItsNextReport_isNoticed(@TempDir Path backup)
      throws IOException {
    try (ZephProducer producer = device.builder(state).open(stream.text())) {
      producer.send(Map.of("level", 5));
      producer.flush().join();
      Device.copy(state, backup);
      device.atTick(1);
      producer.send(Map.of("level", 20));
      device.atTick(ROUND);
    }
    for (Path file : Device.files(state)) {
      if (!Files.exists(backup.resolve(file.getFileName()))) {
        Files.delete(file);
      }
    }
    for (Path file : Device.files(backup)) {
      // As rsync does, this leaves alone what has not changed.
      Path target = state.resolve(file.getFileName());
      if (!Files.exists(target) || Files.mismatch(file, target) >= 0) {
        Files.write(target, Files.readAllBytes(file));
      }
    }

    readAt(ROUND + 1, 6);

    assertThat(totals(device.arrived())).containsExactly("0: 25");
  }

  @Test
  void copiedDirectory_reportsAgainUnderNewCredentials(@TempDir Path copy) throws IOException {
    readAt(1, 5);
    Credentials old = stream.credentials();
    Credentials renewed =
        new Credentials(
            "zeph",
            "meter",
            1,
            0,
            Secret.random(32, random),
            YAML,
            List.of(),
            false,
            old.reporting(),
            true);

    try (ZephProducer producer = device.builder(Device.copy(state, copy)).open(renewed.toText())) {
      producer.send(Map.of("level", 1));
      device.atTick(ROUND);
      assertThat(producer.failure()).isEmpty();
    }

    assertThat(device.arrived().stream().filter(Report.FORMAT::matches)).hasSize(1);
  }

  @Test
  void renamedDirectory_isNoCopy(@TempDir Path parent) throws IOException {
    state = parent.resolve("old");
    readAt(1, 5);
    state = Files.move(state, parent.resolve("new"));
    readAt(ROUND, 0);

    assertThat(totals(device.arrived())).containsExactly("0: 5");
  }

  /**
   * After a stop of over a round the state could be a backup's, unless no reading can be missing.
   */
  @ParameterizedTest
  @CsvSource({"1, 1, 1", "2, 1, 1", "1, 3, 0", "2, 3, 0", "600, 3, 1"})
  void killedInsideATick_reportsTheSavedReadingWithItsRound(
      int readings, int backInRound, int reports) {
    ChainState saved;
    Bytes sealed;
    try (Chain chain = start()) {
      LongStream.range(0, readings)
          .forEach(tick -> chain.add(stream.reading(1), millis(tick), record -> {}));
      sealed = chain.save(record -> {});
      saved = chain.state();
    }
    List<byte[]> sent = new ArrayList<>();
    try (Chain chain = resume(schema, saved, ClockLimits.NONE)) {
      chain.restore(sealed);
      chain.skipTo(millis(backInRound * ROUND), sent::add);
    }

    assertThat(totals(sent)).isEqualTo(Collections.nCopies(reports, "0: " + readings));
  }

  @Test
  void manyLeaps_keepTheStateSmallAndForgetNoRound() {
    List<byte[]> sent = new ArrayList<>();
    try (Chain chain = start()) {
      for (int pass = 0; pass < 2; pass++) {
        for (int round = 0; round < 24; round += 2) {
          chain.add(stream.reading(round), millis(round * ROUND), sent::add);
        }
        chain.advance(millis(30 * ROUND), sent::add);
      }

      assertThat(chain.state().reports().reported()).hasSize(8);
    }
    assertThat(totals(sent)).hasSize(12).doesNotHaveDuplicates();
  }

  @Test
  void crashBetweenARoundsLastRecordAndItsReport_stillReportsItAlone() {
    List<ChainState> states = new ArrayList<>();
    try (Chain chain = start()) {
      chain.add(stream.reading(5), millis(ROUND - 1), record -> {});
      chain.advance(millis(ROUND), record -> states.add(chain.state()));
    }

    List<byte[]> sent = new ArrayList<>();
    try (Chain chain = resume(schema, states.get(0), ClockLimits.forDevice(schema))) {
      chain.add(stream.reading(6), millis(ROUND), sent::add);
      chain.advance(millis(2 * ROUND), sent::add);
    }

    assertThat(totals(sent)).containsExactly("0: 5", "1: 6");
  }

  private Chain start() {
    return Chain.start(
        schema, stream.credentials(), ClockLimits.forDevice(schema), random, TestStream.FIRST_TICK);
  }

  private Chain resume(Schema version, ChainState saved, ClockLimits limits) {
    return Chain.resume(version, stream.credentials(), limits, random, saved, 0);
  }

  private static long millis(long tick) {
    return TestStream.START + tick * TestStream.TICK;
  }

  /** One life of the producer. */
  private void readAt(long tick, int level) {
    device.atTick(tick);
    try (ZephProducer producer =
        device
            .builder(state)
            .closeTimeout(Duration.ofSeconds(device.online.get() ? 10 : 0))
            .open(stream.text())) {
      producer.send(Map.of("level", level));
    }
  }

  private List<String> totals(List<byte[]> sent) {
    return totals(sent, schema);
  }

  /** Each report's round and sum, as the two servers together could read them. */
  private List<String> totals(List<byte[]> sent, Schema version) {
    DeviceKey key = DeviceKey.of(StreamAuth.create(master, "meter", 0).reportSecret());
    ProofStatement statement = ReportLayout.of(terms, version, true).statement();
    List<Bytes> sum = statement.labels().subList(1, 2);
    LightKeys light = LightKeys.of(master);
    byte[] id = new byte[LightKeys.ID_LENGTH];
    List<String> totals = new ArrayList<>();
    for (Report report :
        sent.stream().filter(Report.FORMAT::matches).map(Report.FORMAT::decodeTagged).toList()) {
      Bytes round = RoundOutput.nameOf("zeph", report.round());
      Bytes context = Report.context("zeph", "meter", 0, report.round());
      Bytes opened = Bytes.of(service.open(Report.LABEL, context, report.sealed()).orElseThrow());
      Bytes total =
          Reports.verify(
                  statement,
                  round,
                  List.of(new Reports.Submission(context, key.commitment(), opened)))
              .sums()
              .get(1);
      try (LightKeys.Roster roster = light.roster(id)) {
        Bytes pad = roster.answer(round, List.of(sum), new BitSet(), new long[1]).get(0);
        totals.add(
            (report.round().start() - TestStream.START) / terms.roundMillis()
                + ": "
                + Reports.open(
                        round, sum, total, light.offset(Bytes.of(id), key), pad, 0, 0, 1 << 20)
                    .orElseThrow());
      }
    }
    return totals;
  }
}
