package io.zeph.crypto.internal.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Fixtures;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.Vector;
import io.zeph.crypto.internal.report.LightKeys.Roster;
import io.zeph.crypto.internal.report.Reports.Submission;
import io.zeph.crypto.internal.report.Reports.Verdict;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledIfSystemProperty(named = "native.skip", matches = "true")
class ReportsTest {
  private static final Bytes ROUND = Bytes.utf8("round 1");
  private static final Bytes X = Bytes.utf8("x");
  private static final Bytes Y = Bytes.utf8("y");

  private final SecureRandom random = Fixtures.seeded(1);
  private final LightKeys light = LightKeys.of(Secret.random(32, random));
  private final List<DeviceKey> keys = new ArrayList<>();

  @Test
  void round_thousandDevicesAndHundredOffline_givesSumAndCount() {
    ProofStatement statement =
        pair(
            (builder, x) -> builder.requireWithin(x, 1),
            (builder, y) -> builder.requireZero(y.minus(Linear.constant(1))));
    Verdict verdict =
        Reports.verify(
            statement,
            ROUND,
            IntStream.range(100, 1000).mapToObj(id -> submit(statement, id, id % 2, 1)).toList());
    BitSet online = new BitSet();
    online.set(100, 1000);

    assertThat(verdict.valid().cardinality()).isEqualTo(900);
    assertThat(open(List.of(X), verdict.sums().get(0), online, 0)).hasValue(450);
    assertThat(open(List.of(Y), verdict.sums().get(1), online, 0)).hasValue(900);
  }

  @Test
  void round_rowOfSignedValuesWithNoise_givesTheirSumPlusNoise() {
    ProofStatement statement = pair((builder, x) -> {}, (builder, y) -> {});
    Verdict verdict =
        Reports.verify(
            statement,
            ROUND,
            List.of(
                submit(statement, 0, Long.MIN_VALUE, 40),
                submit(statement, 1, -7, Long.MAX_VALUE)));
    Bytes total = Reports.addPoints(verdict.sums());

    assertThat(open(List.of(X, Y), total, verdict.valid(), 0)).hasValue(32);
    assertThat(open(List.of(X, Y), total, verdict.valid(), -100_000)).hasValue(-99_968);
  }

  @Test
  void open_addsTheNoiseBeforeItHoldsTheTotalAgainstTheBounds() {
    Bytes zero = Reports.ZERO;

    assertThat(Reports.open(ROUND, List.of(X), zero, zero, zero, -7, -7, -1)).hasValue(-7);
    assertThat(Reports.open(ROUND, List.of(X), zero, zero, zero, 8, 0, 7)).isEmpty();
  }

  @Test
  void open_oneReportAsTheTotalOrAnAnswerThatIsNoPoint_findsNothing() {
    ProofStatement statement = single((builder, x) -> builder.requireWithin(x, 1));
    Submission first = submit(statement, 0, 1);
    Verdict both = Reports.verify(statement, ROUND, List.of(first, submit(statement, 1, 1)));
    Bytes alone = Reports.verify(statement, ROUND, List.of(first)).sums().get(0);

    assertThat(open(List.of(X), both.sums().get(0), both.valid(), 0)).hasValue(2);
    assertThat(open(List.of(X), alone, both.valid(), 0)).isEmpty();
    assertThat(Reports.open(ROUND, List.of(X), Reports.ZERO, Reports.ZERO, Reports.ZERO, 0, 0, 0))
        .hasValue(0);
    assertThat(Reports.open(ROUND, List.of(X), Reports.ZERO, Reports.ZERO, X, 0, 0, 0)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2, 127, 254, 255, 256, 1000, 65_535, 1L << 40, Long.MAX_VALUE - 1})
  void requireWithin_anyBound_holdsAtBothEndsAndNotPastThem(long most) {
    ProofStatement statement = single((builder, x) -> builder.requireWithin(x, most));

    assertAccepted(statement, 0);
    assertAccepted(statement, most);
    assertBroken(statement, -1);
    assertBroken(statement, most + 1);
  }

  @Test
  void product_pastSixtyFourBits_isExact() {
    ProofStatement.Builder builder = ProofStatement.builder();
    Linear x = builder.slot(X);
    Linear square = builder.product(x, x);
    Linear y = builder.slot(Y);
    builder.requireNotNegative(square.minus(builder.product(y, y)), 1L << 45);
    ProofStatement statement = builder.build();

    assertAccepted(statement, (1L << 40) + 1, -(1L << 40));
    assertBroken(statement, 1L << 40, (1L << 40) + 1);
  }

  @Test
  void report_moreLimbsThanOneRangeProofTakes_isAccepted() {
    ProofStatement statement =
        single(
            (builder, x) -> {
              for (int i = 0; i < 7; i++) {
                builder.requireNotNegative(x.plus(Linear.constant(i)), 1L << 35);
              }
            });

    assertAccepted(statement, 1L << 34);
  }

  @Test
  void verify_badSubmissionsAmongGoodOnes_leavesOutExactlyTheBad() {
    ProofStatement statement = single((builder, x) -> builder.requireWithin(x, 100));
    ProofStatement weaker = single((builder, x) -> builder.requireWithin(x, 200));
    Submission good = submit(statement, 0, 30);
    Bytes late = key(0).report(statement, Bytes.utf8("round 2"), id(0), new long[] {1});
    Verdict verdict =
        Reports.verify(
            statement,
            ROUND,
            List.of(
                good,
                submit(weaker, 1, 150),
                new Submission(id(0), key(2).commitment(), good.report()),
                new Submission(id(3), good.commitment(), good.report()),
                new Submission(id(0), good.commitment(), late),
                new Submission(id(0), Bytes.EMPTY, good.report()),
                new Submission(id(0), good.commitment(), Bytes.EMPTY),
                submit(statement, 7, 100)));

    assertThat(verdict.valid().stream()).containsExactly(0, 7);
    assertThat(open(List.of(X), verdict.sums().get(0), verdict.valid(), 0)).hasValue(130);
    assertThat(Reports.verify(statement, ROUND, List.of()).sums()).containsExactly(Reports.ZERO);
  }

  @Test
  void encryption_vectorsFromLibsodium_match() throws IOException {
    for (Vector vector : Vector.of("report")) {
      DeviceKey key = DeviceKey.of(vector.secret("device"));
      LightKeys server = LightKeys.of(vector.secret("light"));
      Bytes round = vector.bytes("round");
      ProofStatement.Builder builder = ProofStatement.builder();
      builder.slot(vector.bytes("label"));
      ProofStatement statement = builder.build();
      Bytes report = key.report(statement, round, X, new long[] {vector.number("value")});
      long[] noise = {vector.number("noise")};

      assertThat(key.commitment()).isEqualTo(vector.bytes("commitment"));
      assertThat(server.offset(vector.bytes("id"), key)).isEqualTo(vector.bytes("offset"));
      assertThat(report.hex()).startsWith("01" + vector.text("ciphertext"));
      try (Roster roster = server.roster(vector.array("id"))) {
        assertThat(roster.answer(round, List.of(statement.labels()), new BitSet(), noise))
            .containsExactly(vector.bytes("answer"));
      }
    }
  }

  @Test
  void calls_badArguments_throw() {
    Bytes neither = Bytes.fromHex("ff".repeat(32));
    Bytes zero = Reports.ZERO;
    ProofStatement statement = single((builder, x) -> {});
    List<Runnable> calls =
        List.of(
            () -> Reports.addPoints(List.of(neither)),
            () -> Reports.addScalars(List.of(neither)),
            () -> Reports.addScalars(List.of(zero.prefix(31))),
            () -> Reports.open(ROUND, List.of(X), neither, zero, zero, 0, 0, 1),
            () -> Reports.open(ROUND, List.of(X), zero, zero, zero, 0, 1, 0),
            () -> Reports.open(ROUND, List.of(X), zero, zero, zero, 0, -1, Reports.MAX_SPAN),
            () -> DeviceKey.of(Secret.random(16, random)),
            () -> submit(statement, 0, 1, 2),
            () -> light.offset(X, key(0)),
            () -> light.roster(new byte[17]));

    calls.forEach(call -> assertThatIllegalArgumentException().isThrownBy(call::run));
    assertThat(Reports.open(ROUND, List.of(X), zero, zero, zero, 0, 0, Reports.MAX_SPAN))
        .hasValue(0);
    assertThat(List.of(zero, neither, X)).filteredOn(Reports::isPoint).containsExactly(zero);
    assertThat(List.of(zero, neither, X)).filteredOn(Reports::isScalar).containsExactly(zero);
  }

  @Test
  void answer_unknownDropoutOrMissingNoiseOrClosedRoster_throws() {
    Roster roster = roster(3);
    List<List<Bytes>> rows = List.of(List.of(X));

    assertThat(roster.size()).isEqualTo(3);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> roster.answer(ROUND, rows, BitSet.valueOf(new long[] {8}), new long[1]));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> roster.answer(ROUND, rows, new BitSet(), new long[0]));
    roster.close();
    assertThatIllegalStateException()
        .isThrownBy(() -> roster.answer(ROUND, rows, new BitSet(), new long[1]));
  }

  private void assertAccepted(ProofStatement statement, long... values) {
    Submission submission = submit(statement, 0, values);
    assertThat(submission.report().length()).isEqualTo(statement.reportLength());
    assertThat(Reports.verify(statement, ROUND, List.of(submission)).valid().get(0)).isTrue();
  }

  private void assertBroken(ProofStatement statement, long... values) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> submit(statement, 0, values))
        .withMessage("the values break the statement");
  }

  private static ProofStatement single(BiConsumer<ProofStatement.Builder, Linear> rule) {
    ProofStatement.Builder builder = ProofStatement.builder();
    rule.accept(builder, builder.slot(X));
    return builder.build();
  }

  private static ProofStatement pair(
      BiConsumer<ProofStatement.Builder, Linear> first,
      BiConsumer<ProofStatement.Builder, Linear> second) {
    return single(first.andThen((builder, x) -> second.accept(builder, builder.slot(Y))));
  }

  private Submission submit(ProofStatement statement, int device, long... values) {
    DeviceKey key = key(device);
    return new Submission(
        id(device), key.commitment(), key.report(statement, ROUND, id(device), values));
  }

  /** Opens a total over some devices, with all others that have a key as dropouts. */
  private OptionalLong open(List<Bytes> row, Bytes total, BitSet devices, long noise) {
    BitSet dropouts = new BitSet();
    dropouts.set(0, keys.size());
    dropouts.andNot(devices);
    Bytes offsets =
        Reports.addScalars(devices.stream().mapToObj(i -> light.offset(id(i), key(i))).toList());
    try (Roster roster = roster(keys.size())) {
      Bytes answer =
          roster.answer(ROUND, List.of(List.of(Y), row), dropouts, new long[] {5, noise}).get(1);
      return Reports.open(ROUND, row, total, offsets, answer, 0, -1_000_000, 1_000_000);
    }
  }

  private Roster roster(int size) {
    ByteBuffer ids = ByteBuffer.allocate(size * LightKeys.ID_LENGTH);
    IntStream.range(0, size).forEach(device -> ids.put(id(device).asBuffer()));
    return light.roster(ids.array());
  }

  private DeviceKey key(int device) {
    while (keys.size() <= device) {
      keys.add(DeviceKey.of(Secret.random(32, random)));
    }
    return keys.get(device);
  }

  private static Bytes id(int device) {
    return Bytes.wrap(ByteBuffer.allocate(LightKeys.ID_LENGTH).putInt(device).array());
  }
}
