package io.zeph.benchmarks.two_server;

import io.zeph.benchmarks.trustees.Report;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.report.LightKeys;
import io.zeph.crypto.internal.report.Reports;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;

/** The longest search for a total: one that lies at the far end of its span. */
public final class Decoding {
  private static final List<Integer> SPAN_BITS = List.of(32, 40, 42);

  private Decoding() {}

  /** Prints the seconds of this process's first search, for a span of so many bits. */
  public static void main(String[] arguments) {
    System.out.println(search(Integer.parseInt(arguments[0])));
  }

  /** A process has one table of small logarithms, so each cold search needs its own. */
  static void measure() throws IOException, InterruptedException {
    // The widest search makes the table grow to its full size.
    search(Collections.max(SPAN_BITS));
    for (int bits : SPAN_BITS) {
      Report.note(
          "decoding at the end of a span of 2^%d: %.3f s cold, %.4f s warm",
          bits, searchInNewProcess(bits), search(bits));
    }
  }

  private static double searchInNewProcess(int bits) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Decoding.class.getName(),
                Integer.toString(bits))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (BufferedReader output = process.inputReader(StandardCharsets.UTF_8)) {
      String seconds = output.readLine();
      if (process.waitFor() != 0) {
        throw new IOException("the search of 2^" + bits + " failed");
      }
      return Double.parseDouble(seconds);
    }
  }

  private static double search(int bits) {
    long span = 1L << bits;
    // In a row without slots, the light server's noise is the whole total.
    Bytes pad;
    try (LightKeys.Roster roster =
        LightKeys.of(Secret.of(new byte[32])).roster(new byte[LightKeys.ID_LENGTH])) {
      pad = roster.answer(Bytes.EMPTY, List.of(List.of()), new BitSet(), new long[] {span}).get(0);
    }
    long started = System.nanoTime();
    OptionalLong found =
        Reports.open(Bytes.EMPTY, List.of(), Reports.ZERO, Reports.ZERO, pad, 0, 0, span);
    double seconds = Report.secondsSince(started);
    if (!found.equals(OptionalLong.of(span))) {
      throw new IllegalStateException("2^" + bits + " decodes to " + found);
    }
    return seconds;
  }
}
