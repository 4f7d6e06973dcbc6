package io.zeph.benchmarks.micro;

import io.zeph.crypto.internal.engine.Engine;
import io.zeph.crypto.internal.mask.Masker;
import io.zeph.crypto.internal.mask.PairSecrets;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The bytes that one controller keeps for one plan's masks, once every cache is full. */
record MaskMemory(long javaHeap, long rustHeap) {
  /** Several copies dwarf whatever else comes and goes on the heap. */
  private static final int PEERS_IN_ALL_COPIES = 30_000;

  static void print(int controllers, int bits) throws IOException, InterruptedException {
    MaskMemory memory = measure(controllers, bits);
    System.err.printf(
        Locale.ROOT,
        "Keys and graphs for %,d controllers: %.2f MB (%.2f on Java's heap and %.2f on Rust's);"
            + " in pure Java %.2f MB%n",
        controllers,
        memory.total() / 1e6,
        memory.javaHeap() / 1e6,
        memory.rustHeap() / 1e6,
        retained(Engine.pureJava(), controllers, bits) / 1e6);
  }

  static MaskMemory measure(int controllers, int bits) throws IOException, InterruptedException {
    double rustHeap = RustProgram.example("mask_memory", "" + controllers, "" + bits)[0];
    return new MaskMemory(retained(Engine.rust(), controllers, bits), (long) rustHeap);
  }

  long total() {
    return javaHeap + rustHeap;
  }

  private static long retained(Engine engine, int count, int bits) {
    Controllers controllers = Controllers.random(engine, count);
    Object[] copies = new Object[PEERS_IN_ALL_COPIES / count];
    try {
      Arrays.setAll(copies, copy -> filledCaches(controllers, bits));
      long with = liveHeap();
      Arrays.fill(copies, null);
      return (with - liveHeap()) / copies.length;
    } finally {
      Reference.reachabilityFence(controllers);
      Reference.reachabilityFence(copies);
    }
  }

  private static List<Object> filledCaches(Controllers controllers, int bits) {
    PairSecrets secrets = new PairSecrets(controllers.self());
    Masker masker = secrets.masker(Controllers.SCOPE, controllers.all());
    for (long epoch = 0; epoch < 8; epoch++) {
      long round = epoch * MaskBenchmark.roundsPerEpoch(bits);
      masker.addMasks(round, 0, bits, Controllers.SET_HASH, controllers.present(0), new long[1]);
    }
    return List.of(secrets, masker);
  }

  private static long liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
