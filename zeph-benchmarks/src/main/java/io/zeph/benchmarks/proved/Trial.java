package io.zeph.benchmarks.proved;

import io.zeph.benchmarks.trustees.Report;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.proof.Commitments;
import io.zeph.crypto.internal.proof.Instance;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.crypto.internal.proof.Proof;
import io.zeph.crypto.internal.proof.Prover;
import io.zeph.crypto.internal.proof.SetupKeys;
import io.zeph.crypto.internal.proof.Shape;
import io.zeph.crypto.internal.proof.Verifier;
import io.zeph.crypto.internal.proof.Verifier.Claim;
import java.lang.management.ManagementFactory;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** One compiled function, and the processor time that its proofs take. Each cost is a median. */
final class Trial {
  static final int BATCH = 64;

  /**
   * One stream's readings for the longest period of a shape, as its sensor has committed to them.
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Period(Instance instance, long[][] readings, List<List<Secret>> blindings) {
    static Period of(
        Shape shape, Map<String, List<Long>> parameters, long tickMillis, long[][] readings) {
      SecureRandom random = new SecureRandom();
      List<List<Secret>> blindings = new ArrayList<>();
      List<List<Bytes>> commitments = new ArrayList<>();
      for (long[] input : readings) {
        List<Secret> own =
            IntStream.range(0, shape.batches())
                .mapToObj(batch -> Secret.random(Commitments.BLINDING_LENGTH, random))
                .toList();
        blindings.add(own);
        commitments.add(
            IntStream.range(0, shape.batches())
                .mapToObj(
                    i ->
                        Commitments.commit(
                            Arrays.copyOfRange(
                                input, i * shape.batchTicks(), (i + 1) * shape.batchTicks()),
                            own.get(i)))
                .toList());
      }
      BitSet present = new BitSet();
      present.set(0, readings[0].length);
      long[] seconds =
          LongStream.range(0, readings[0].length).map(tick -> tick * tickMillis / 1000).toArray();
      Bytes context = Bytes.wrap(random.generateSeed(32));
      return new Period(
          new Instance(
              context,
              parameters,
              seconds,
              Collections.nCopies(readings.length, present),
              commitments),
          readings,
          blindings);
    }
  }

  private final Program program;
  private final Prover prover;
  private final Verifier verifier;
  private final List<Claim> claims = new ArrayList<>();
  private final List<Double> setUp = new ArrayList<>();
  private final List<Double> proving = new ArrayList<>();
  private final List<Double> single = new ArrayList<>();
  private final List<Double> batched = new ArrayList<>();

  Trial(Program program) {
    this.program = program;
    SetupKeys keys = timed(setUp, program::setUp);
    prover = program.prover(keys);
    verifier = program.verifier(keys.verifying());
  }

  Program program() {
    return program;
  }

  /** The time includes the prover's check of its own proof. */
  Proof prove(Period period) {
    Proof proof =
        timed(proving, () -> prover.prove(period.instance(), period.readings(), period.blindings()))
            .orElseThrow();
    claims.add(new Claim(period.instance(), proof));
    return proof;
  }

  /**
   * Verifies one batch, and a few proofs alone. With fewer proofs than that, a batch repeats them.
   */
  void verify() {
    List<Claim> batch =
        IntStream.range(0, BATCH).mapToObj(i -> claims.get(i % claims.size())).toList();
    requireValid(batched, batch);
    for (int i = 0; i < 4; i++) {
      requireValid(single, List.of(batch.get(single.size() % BATCH)));
    }
  }

  Program.Costs measured() {
    return new Program.Costs(
        Report.median(proving),
        Report.median(single),
        Report.median(batched) / BATCH,
        program.needsSetup() ? setUp.get(0) : 0,
        claims.get(0).proof().bytes().length());
  }

  /** The worst factor between a predicted and a measured time. */
  double predictionError() {
    Program.Costs predicted = program.costs();
    Program.Costs measured = measured();
    return DoubleStream.of(
            predicted.proveMillis() / measured.proveMillis(),
            predicted.verifyMillis() / measured.verifyMillis(),
            predicted.batchedVerifyMillis() / measured.batchedVerifyMillis(),
            program.needsSetup() ? predicted.setupMillis() / measured.setupMillis() : 1)
        .map(ratio -> Math.max(ratio, 1 / ratio))
        .max()
        .orElseThrow();
  }

  private void requireValid(List<Double> millis, List<Claim> batch) {
    if (timed(millis, () -> verifier.verify(batch)).cardinality() != batch.size()) {
      throw new IllegalStateException("an honest proof was refused");
    }
  }

  private static <T> T timed(List<Double> millis, Supplier<T> work) {
    long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    T result = work.get();
    millis.add((ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / 1e6);
    return result;
  }
}
