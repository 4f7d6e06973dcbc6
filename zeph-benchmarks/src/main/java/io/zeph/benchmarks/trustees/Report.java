package io.zeph.benchmarks.trustees;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Locale;

/** Measures and prints. Ratios go to stdout, and all else to stderr. */
public final class Report {
  private Report() {}

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  public static void note(String format, Object... arguments) {
    System.err.println(String.format(Locale.ROOT, format, arguments));
  }

  public static void ratio(String name, double ratio) {
    System.out.printf(Locale.ROOT, "{\"name\": \"%s\", \"ratio\": %.4g}%n", name, ratio);
  }

  public static String size(int owners) {
    return owners % 1000 == 0 ? owners / 1000 + "k" : Integer.toString(owners);
  }

  public static double secondsSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e9;
  }

  public static double median(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  /** The bytes in use after a full collection. */
  public static long heap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
