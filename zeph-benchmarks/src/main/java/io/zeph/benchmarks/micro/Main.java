package io.zeph.benchmarks.micro;

import io.zeph.crypto.internal.engine.Engine;
import java.io.IOException;
import java.util.List;
import org.openjdk.jmh.runner.RunnerException;

/** {@code zeph-benchmarks/run micro [--quick] [--paper]}. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments)
      throws RunnerException, IOException, InterruptedException {
    List<String> options = List.of(arguments);
    if (!List.of("--quick", "--paper").containsAll(options)) {
      System.err.println("usage: zeph-benchmarks/run micro [--quick] [--paper]");
      System.exit(2);
    }
    Jmh jmh = options.contains("--quick") ? Jmh.QUICK : Jmh.FULL;
    System.err.println(Engine.rust() + ", Java " + Runtime.version());
    if (options.contains("--paper")) {
      new PaperFigures(jmh).print();
    } else {
      new Ratios(jmh).print();
    }
    if (Jmh.crowding() > 1) {
      System.err.println("Other programs kept every processor busy, which slows these figures.");
    }
  }
}
