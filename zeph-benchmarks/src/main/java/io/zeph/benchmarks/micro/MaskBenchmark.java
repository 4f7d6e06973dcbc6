package io.zeph.benchmarks.micro;

import io.zeph.crypto.internal.mask.GraphSize;
import io.zeph.crypto.internal.mask.Masker;
import io.zeph.crypto.internal.mask.PairSecrets;
import java.util.Map;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** One controller's masks, with half of the plan's controllers assumed to collude. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up method.
public class MaskBenchmark {
  @Param("10000")
  public int controllers;

  @Param("9")
  public int deltaExponent;

  @Param("683")
  public int width;

  @Param("0")
  public int dropouts;

  private Masker masker;
  private long[] present;
  private long[] token;
  private int bits;
  private long round;

  /** Whole epochs, reported per round. */
  static Jmh.Case epochs(int controllers, int deltaExponent, int width, int dropouts) {
    return new Jmh.Case(
        MaskBenchmark.class,
        "epoch",
        Map.of(
            "controllers", controllers,
            "deltaExponent", deltaExponent,
            "width", width,
            "dropouts", dropouts),
        roundsPerEpoch(bits(controllers, deltaExponent, dropouts)));
  }

  static int bits(int controllers, int deltaExponent) {
    return bits(controllers, deltaExponent, 0);
  }

  static int bits(int controllers, int deltaExponent, int dropouts) {
    return GraphSize.bits(controllers / 2 - dropouts, deltaExponent);
  }

  static int roundsPerEpoch(int bits) {
    return bits == 0 ? 1 : (128 / bits) << bits;
  }

  @Setup
  public void start() {
    Controllers plan = Controllers.random(controllers);
    masker = new PairSecrets(plan.self()).masker(Controllers.SCOPE, plan.all());
    present = plan.present(dropouts);
    token = new long[width];
    bits = bits(controllers, deltaExponent, dropouts);
  }

  /** Every round of a new epoch, whose graphs are built on the way. */
  @Benchmark
  public long[] epoch() {
    for (int left = roundsPerEpoch(bits); left > 0; left--) {
      mask(bits);
      round++;
    }
    return token;
  }

  /** A round with an edge to every peer. */
  @Benchmark
  public long[] strawman() {
    round++;
    return mask(0);
  }

  /** Dream draws each round's edges with an AES call per peer, as an epoch's first round does. */
  @Benchmark
  public long[] dream() {
    round += roundsPerEpoch(bits);
    return mask(bits);
  }

  private long[] mask(int graphBits) {
    masker.addMasks(round, round * 1000, graphBits, Controllers.SET_HASH, present, token);
    return token;
  }
}
