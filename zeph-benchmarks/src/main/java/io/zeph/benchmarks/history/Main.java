package io.zeph.benchmarks.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.engine.Engine;
import io.zeph.shared.internal.message.Annotation;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * {@code zeph-benchmarks/run history [--quick]}: the encrypted index against the same index over
 * plaintext. The sides of a ratio take turns, and times are the thread's processor time.
 */
public final class Main {
  private static final int TICKS = 1_000_000;
  private static final int TICKS_A_TURN = 10_000;
  private static final long ONE_PERIOD = 1 << 25;

  /** Ticks of 30 seconds. */
  private static final int DAY = 2880;

  private static final int MANY = 1200;
  private static final int TICKS_OF_MANY = 128;

  private final int turns;

  private Main(int turns) {
    this.turns = turns;
  }

  public static void main(String[] arguments) throws IOException {
    List<String> options = List.of(arguments);
    if (!List.of("--quick").containsAll(options)) {
      System.err.println("usage: zeph-benchmarks/run history [--quick]");
      System.exit(2);
    }
    System.err.println(Engine.current() + ", Java " + Runtime.version());
    Main suite = new Main(options.isEmpty() ? 200 : 40);
    suite.ratios();
    costOfDefaults();
    suite.year();
    suite.growth();
    costOfIndexing(2);
    costOfIndexing(683);
  }

  /** What the index adds to the storing of a record, over two blocks of many streams. */
  private static void costOfIndexing(int width) throws IOException {
    Annotation.Slot column = new Annotation.Slot(Bytes.EMPTY, width);
    long[] values = new Random(1).longs(width).toArray();
    long[] nanos = new long[2];
    try (Shelf bare = new Shelf(column, DAY);
        Shelf indexed = new Shelf(column, DAY)) {
      List<Consumer<byte[]>> sides = List.of(bare::store, indexed::storeAndIndex);
      for (int tick = 0; tick < TICKS_OF_MANY; tick++) {
        List<byte[]> batch = new ArrayList<>();
        for (int stream = 0; stream < MANY; stream++) {
          batch.add(
              Shelf.record(
                  "stream-" + stream,
                  Shelf.border(tick),
                  Shelf.border(tick + 1),
                  values,
                  List.of()));
        }
        for (int place = 0; place < sides.size(); place++) {
          int side = (tick + place) % sides.size();
          nanos[side] += cpuNanos(() -> batch.forEach(sides.get(side)));
        }
      }
    }
    note(
        "a record of %d values, µs: %.2f stored, %.2f stored and indexed",
        width, nanos[0] / 1000.0 / MANY / TICKS_OF_MANY, nanos[1] / 1000.0 / MANY / TICKS_OF_MANY);
  }

  private void ratios() throws IOException {
    try (Tree plain = new Tree(Tree.Mode.PLAIN, ONE_PERIOD);
        Tree encrypted = new Tree(Tree.Mode.ENCRYPTED, ONE_PERIOD);
        Tree verified = new Tree(Tree.Mode.VERIFIED, ONE_PERIOD)) {
      List<Tree> trees = List.of(plain, encrypted, verified);
      double[] ingest = fill(trees, TICKS);
      double[] query = query(trees, 1, worstEnd(TICKS), 50);
      note("%,d ticks %12s %12s %12s", TICKS, "plain", "encrypted", "verified");
      note("a tick, µs      %12.2f %12.2f %12.2f", ingest[0], ingest[1], ingest[2]);
      note("a query, µs     %12.1f %12.1f %12.1f", query[0], query[1], query[2]);
      ratio("index-ingest/plain", ingest[1] / ingest[0]);
      ratio("index-query/plain", query[1] / query[0]);
      ratio("index-query-verified/plain", query[2] / query[0]);
    }
  }

  private static void costOfDefaults() throws IOException {
    try (Tree plain = new Tree(Tree.Mode.PLAIN, ONE_PERIOD);
        Tree defaults = new Tree(Tree.Mode.DEFAULTS, ONE_PERIOD)) {
      double[] ingest = fill(List.of(plain, defaults), TICKS);
      note(
          "a tick with integrity and the count MAC: %.2f µs, %.2f times plain",
          ingest[1], ingest[1] / ingest[0]);
    }
  }

  private void year() throws IOException {
    try (Tree plain = new Tree(Tree.Mode.PLAIN, DAY);
        Tree encrypted = new Tree(Tree.Mode.ENCRYPTED, DAY);
        Tree verified = new Tree(Tree.Mode.VERIFIED, DAY)) {
      List<Tree> trees = List.of(plain, encrypted, verified);
      fill(trees, 1_060_000);
      double[] query = query(trees, 1, 365 * DAY + 1, 5);
      note(
          "a year with 365 skip borders, µs: %.0f plain, %.0f encrypted, %.0f verified",
          query[0], query[1], query[2]);
    }
  }

  private void growth() throws IOException {
    try (Tree tree = new Tree(Tree.Mode.ENCRYPTED, ONE_PERIOD)) {
      int filled = 0;
      for (int ticks : List.of(100_000, 1_000_000, 10_000_000)) {
        double ingest = fill(List.of(tree), ticks - filled)[0];
        filled = ticks;
        note(
            "%,10d ticks: %.2f µs a tick, %.0f µs a query, which reads %s entries by level",
            ticks,
            ingest,
            query(List.of(tree), 1, worstEnd(ticks), 50)[0],
            tree.query(1, worstEnd(ticks)).readsByLevel());
      }
    }
  }

  /** A range from tick 1 to here reads 126 entries at every level but its highest. */
  private static long worstEnd(long ticks) {
    long block = 1;
    while (block * 64 <= ticks) {
      block *= 64;
    }
    return ticks / block * block - 1;
  }

  /** Returns each tree's microseconds a tick. */
  private static double[] fill(List<Tree> trees, int ticks) {
    double[] micros =
        medians(trees, ticks / TICKS_A_TURN, tree -> tree.add(TICKS_A_TURN), TICKS_A_TURN);
    trees.forEach(Tree::compact);
    return micros;
  }

  /** Returns each tree's microseconds a query, after as many turns again to warm up. */
  private double[] query(List<Tree> trees, long from, long until, int aTurn) {
    Consumer<Tree> turn = tree -> IntStream.range(0, aTurn).forEach(i -> tree.query(from, until));
    medians(trees, turns, turn, aTurn);
    return medians(trees, turns, turn, aTurn);
  }

  private static double[] medians(
      List<Tree> trees, int turns, Consumer<Tree> turn, int operations) {
    long[][] nanos = new long[trees.size()][turns];
    for (int i = 0; i < turns; i++) {
      for (int place = 0; place < trees.size(); place++) {
        int tree = (i + place) % trees.size();
        nanos[tree][i] = cpuNanos(() -> turn.accept(trees.get(tree)));
      }
    }
    return Arrays.stream(nanos)
        .mapToDouble(
            each -> Arrays.stream(each).sorted().toArray()[turns / 2] / 1000.0 / operations)
        .toArray();
  }

  private static long cpuNanos(Runnable work) {
    long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    work.run();
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start;
  }

  private static void ratio(String name, double value) {
    System.out.printf(Locale.ROOT, "{\"name\": \"%s\", \"ratio\": %.4f}%n", name, value);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation's library is not a dependency.
  private static void note(String format, Object... values) {
    System.err.println(String.format(Locale.ROOT, format, values));
  }
}
