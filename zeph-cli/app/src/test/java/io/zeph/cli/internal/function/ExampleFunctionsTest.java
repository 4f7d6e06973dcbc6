package io.zeph.cli.internal.function;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.proof.Commitments;
import io.zeph.crypto.internal.proof.Instance;
import io.zeph.crypto.internal.proof.Proof;
import io.zeph.crypto.internal.proof.SetupKeys;
import io.zeph.shared.internal.proved.FunctionShape;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.TextFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

/** Proves each example's function, as its schema compiles it, against plain arithmetic. */
@DisabledIfSystemProperty(named = "native.skip", matches = "true")
class ExampleFunctionsTest {
  private static final long MISSING = Long.MIN_VALUE;

  private final Random random = new Random(1);
  private final long[] month =
      LongStream.range(0, 1440).map(i -> (37 * i * i + 11 * i) % 901).toArray();

  @Test
  void provedBill_thirtyDays() {
    assertThat(prove("proved-bill", month)).contains(List.of(12_672_870L));
  }

  @Test
  void tieredBill_thirtyDays_chargesAGapAsTheEstimate() {
    assertThat(prove("tiered-bill", month)).contains(List.of(18_685_660L));
    long replaced = month[5];
    month[5] = MISSING;
    assertThat(prove("tiered-bill", month)).contains(List.of(18_685_660L + 45 * (1000 - replaced)));
  }

  @Test
  void payAsYouDrive_anHour() {
    long[] east = random.longs(60, 530_000, 532_000).toArray();
    long[] north = random.longs(60, 180_000, 182_000).toArray();
    long metres =
        IntStream.range(1, 60)
            .mapToLong(
                i ->
                    (long)
                        Math.hypot(
                            (double) (east[i] - east[i - 1]), (double) (north[i] - north[i - 1])))
            .sum();

    assertThat(prove("pay-as-you-drive", east, north)).contains(List.of(metres));
  }

  @Test
  void stressStudy_anHour_needsTheSensorWorn() {
    long[] conductance = random.longs(60, 50, 2000).toArray();
    long[] meeting = LongStream.range(0, 60).map(minute -> minute >= 40 ? 1 : 0).toArray();
    long mean = Arrays.stream(conductance, 40, 60).sum() / 20;

    Arrays.fill(conductance, 0, 15, 49);
    assertThat(prove("stress-study", conductance, meeting)).contains(List.of(20L, mean));
    conductance[15] = 49;
    assertThat(prove("stress-study", conductance, meeting)).isEmpty();
  }

  @Test
  void intrusionAlert_findsOnlyTheWholeSignature() {
    for (String request : List.of("GET /../../etc/passwd", "GET /et/cetera/Etc")) {
      long[] trace = "%60s".formatted(request).chars().asLongStream().toArray();

      assertThat(prove("intrusion-alert", trace))
          .contains(List.of(request.contains("/etc") ? 1L : 0L));
    }
  }

  /** For the longest window. The prover verifies its own proof. */
  private static Optional<List<Long>> prove(String example, long[]... readings) {
    Schema schema =
        SchemaParser.parse(
            example, TextFiles.read(Path.of("../../examples", example, "schema.yaml")));
    ProvedFunction function = schema.functions().get(0);
    FunctionShape shape =
        FunctionShape.of(schema, function, Collections.max(schema.windowsOf(function)))
            .orElseThrow();
    int ticks = readings[0].length;
    int batch = shape.batchTicks();
    Secret blinding = Secret.of(Bytes.utf8("b".repeat(Commitments.BLINDING_LENGTH)).toArray());
    List<BitSet> present = new ArrayList<>();
    List<List<Bytes>> commitments = new ArrayList<>();
    for (long[] input : readings) {
      BitSet read = new BitSet();
      IntStream.range(0, ticks).filter(tick -> input[tick] != MISSING).forEach(read::set);
      present.add(read);
      long[] committed = Arrays.stream(input).map(value -> value == MISSING ? 0 : value).toArray();
      commitments.add(
          IntStream.range(0, ticks / batch)
              .mapToObj(
                  i ->
                      Commitments.commit(
                          Arrays.copyOfRange(committed, i * batch, (i + 1) * batch), blinding))
              .toList());
    }
    long[] seconds =
        LongStream.range(0, ticks).map(tick -> tick * function.tickMillis() / 1000).toArray();
    return shape
        .program()
        .prover(SetupKeys.NONE)
        .prove(
            new Instance(Bytes.EMPTY, function.parameters(), seconds, present, commitments),
            readings,
            Collections.nCopies(readings.length, Collections.nCopies(ticks / batch, blinding)))
        .map(Proof::outputs);
  }
}
