package io.zeph.crypto.internal.proof;

import static io.zeph.crypto.internal.proof.ProofSystem.GROTH16;
import static io.zeph.crypto.internal.proof.ProofSystem.SIGMA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.within;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Fixtures;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.proof.Verifier.Claim;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What crosses into the Rust library and back. That library's own tests cover the proofs. */
@DisabledIfSystemProperty(named = "native.skip", matches = "true")
class ProgramTest {
  private static final String BILL =
      """
      param prices: list[4] of 0..100
      let rates = time_of_day.map(t -> prices[t / 00:30 % 4])
      let peak = `k wh`.map(x -> max(x - 5, 0)).sum()
      check peak < 10
      output bill = zip(`k wh`, rates).map((x, rate) -> x * rate).sum() + 100 * peak
      """;
  private static final Map<String, List<Long>> PRICES =
      Map.of("prices", List.of(10L, 10L, 25L, 25L));
  private static final long[][] READINGS = {{3, 0, 7, 2}};

  private final List<List<Secret>> blindings =
      List.of(
          List.of(Secret.random(64, Fixtures.seeded(1)), Secret.random(64, Fixtures.seeded(2))));

  static Stream<List<ProofSystem>> backEnds() {
    return Stream.of(List.of(), List.of(GROTH16), List.of(SIGMA, GROTH16), List.of(GROTH16, SIGMA));
  }

  @ParameterizedTest
  @MethodSource("backEnds")
  void proof_ofAShortPeriod_verifiesBesideBadOnes(List<ProofSystem> forced) {
    Program program = Program.compile(shape(BILL), forced);
    SetupKeys keys = program.setUp();
    Instance instance = instance(READINGS);
    Proof proof = program.prover(keys).prove(instance, READINGS, blindings).orElseThrow();
    List<Claim> claims =
        List.of(
            new Claim(instance, new Proof(List.of(454L), proof.bytes())),
            new Claim(instance, proof),
            new Claim(instance, new Proof(List.of(), Bytes.EMPTY)),
            new Claim(instance(new long[][] {{3, 0, 7, 3}}), proof),
            new Claim(
                new Instance(Bytes.EMPTY, Map.of(), new long[0], List.of(), List.of()), proof));

    assertThat(program.needsSetup())
        .isEqualTo(!forced.isEmpty())
        .isEqualTo(!keys.equals(SetupKeys.NONE));
    assertThat(proof.outputs())
        .containsExactly(455L)
        .isEqualTo(program.evaluate(instance, READINGS));
    assertThat(proof.bytes().length()).isEqualTo(program.costs().proofBytes());
    assertThat(program.verifier(keys.verifying()).verify(claims).stream()).containsExactly(1);
  }

  @Test
  void verify_moreThanOneBatch_keepsEachVerdictsPosition() {
    Program program = Program.compile(shape("output total = `k wh`.sum()"));
    Instance whole = instance(READINGS);
    Instance instance =
        new Instance(
            Bytes.EMPTY, Map.of(), whole.localSeconds(), whole.present(), whole.commitments());
    Proof proof = program.prover(SetupKeys.NONE).prove(instance, READINGS, blindings).orElseThrow();
    List<Claim> claims = new ArrayList<>();
    for (int i = 0; i < 70; i++) {
      claims.add(new Claim(instance, i % 33 == 1 ? proof : new Proof(List.of(11L), proof.bytes())));
    }

    assertThat(program.verifier(Bytes.EMPTY).verify(claims).stream()).containsExactly(1, 34, 67);
  }

  @Test
  void compile_bill_describesIt() {
    Program program = Program.compile(shape(BILL));

    assertThat(program.outputs()).containsExactly(new Program.Output("bill", 0, 21_000));
    assertThat(program.leakageBits()).isCloseTo(Math.log(21_002) / Math.log(2), within(1e-9));
    assertThat(program.statements().subList(0, 2))
        .containsExactly(
            new Program.Statement(2, 1, false, Optional.empty()),
            new Program.Statement(3, 1, true, Optional.of(SIGMA)));
    assertThat(program.pricesMissing()).isFalse();
    assertThat(program.sumsTicks()).isTrue();
    assertThat(program.smallestClass(instance(READINGS))).isEqualTo(2);
    assertThat(program.digest())
        .isEqualTo(Program.compile(shape(BILL)).digest())
        .isNotEqualTo(Program.compile(shape(BILL), List.of(GROTH16)).digest());
  }

  @Test
  void failedCheck_givesNoProof_andTheInterpreterNamesItsPlace() {
    Program program = Program.compile(shape(BILL));
    long[][] readings = {{20, 0, 0, 0}};

    assertThat(program.prover(SetupKeys.NONE).prove(instance(readings), readings, blindings))
        .isEmpty();
    assertThatExceptionOfType(FunctionException.class)
        .isThrownBy(() -> program.evaluate(instance(readings), readings))
        .withMessage("this check fails")
        .matches(e -> e.line() == 4 && e.column() == 1);
  }

  @Test
  void badInput_throwsWithItsCause() {
    Program program = Program.compile(shape(BILL));
    Instance late = instance(READINGS);
    late.present().get(0).set(1000);

    assertThatExceptionOfType(FunctionException.class)
        .isThrownBy(() -> Program.compile(shape("output x =\n  1 + kwh")))
        .withMessageStartingWith("kwh is not defined")
        .matches(e -> e.line() == 2 && e.column() == 7);
    assertThatExceptionOfType(FunctionException.class)
        .isThrownBy(() -> program.checkParameters(Map.of("prices", List.of(1L))))
        .withMessage("the parameter prices needs 4 numbers, but has 1");
    assertThatExceptionOfType(FunctionException.class)
        .isThrownBy(() -> program.smallestClass(late))
        .withMessageContaining("each attribute and tick");
    assertThatExceptionOfType(FunctionException.class)
        .isThrownBy(
            () ->
                program
                    .prover(SetupKeys.NONE)
                    .prove(instance(READINGS), new long[][] {{3, 0, 7, 1}}, blindings))
        .withMessageContaining("do not open the commitments");
    assertThatExceptionOfType(FunctionException.class)
        .isThrownBy(() -> Program.compile(shape(BILL), List.of(GROTH16)).verifier(Bytes.EMPTY))
        .withMessageContaining("verifying key is damaged");
  }

  @Test
  void isValid_commitment_onlyAtItsLength() {
    Bytes commitment = Commitments.commit(new long[] {-1, Long.MIN_VALUE}, blindings.get(0).get(0));

    assertThat(Commitments.isValid(commitment)).isTrue();
    assertThat(Commitments.isValid(commitment.prefix(Commitments.LENGTH - 1))).isFalse();
  }

  private static Shape shape(String source) {
    return new Shape(source, List.of(new Shape.Input("k wh", 0, 20)), 2, 3, 900_000);
  }

  private Instance instance(long[][] readings) {
    BitSet present = new BitSet();
    present.set(0, 4);
    List<Bytes> commitments =
        Stream.of(0, 1)
            .map(
                i ->
                    Commitments.commit(
                        Arrays.copyOfRange(readings[0], 2 * i, 2 * i + 2), blindings.get(0).get(i)))
            .toList();
    long[] times = LongStream.range(0, 4).map(tick -> tick * 1800).toArray();
    return new Instance(
        Bytes.utf8("period"), PRICES, times, List.of(present), List.of(commitments));
  }
}
