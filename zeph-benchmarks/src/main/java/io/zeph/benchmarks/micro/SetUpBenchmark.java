package io.zeph.benchmarks.micro;

import io.zeph.crypto.internal.mask.PairSecrets;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** From a plan's controllers to pair keys, with new peers and with known ones. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up method.
public class SetUpBenchmark {
  @Param("1000")
  public int controllers;

  private Controllers plan;
  private PairSecrets known;

  @Setup
  public void start() {
    plan = Controllers.random(controllers);
    known = new PairSecrets(plan.self());
  }

  @Benchmark
  public void firstPlan() {
    new PairSecrets(plan.self()).masker(Controllers.SCOPE, plan.all()).close();
  }

  @Benchmark
  public void laterPlan() {
    known.masker(Controllers.SCOPE, plan.all()).close();
  }
}
