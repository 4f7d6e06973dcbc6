package io.zeph.benchmarks.replay;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A file to replay with the smart-meter example's hourly query.
 *
 * @param example the folder of that example, in a release that both sides can read
 * @param total the plain sum of its readings, in kWh
 */
record Readings(Path example, Path file, Path policy, BigDecimal total) {
  private static final List<String> TIMES = List.of("00:00", "00:30", "01:00", "01:30");
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  /** Two hours of so many homes. */
  static Readings generate(Path example, Path folder, int homes) throws IOException {
    Path file = folder.resolve(homes + ".csv");
    Random random = new Random(homes);
    try (BufferedWriter out = Files.newBufferedWriter(file)) {
      out.write("home,time,kwh\n");
      for (String time : TIMES) {
        for (int home = 0; home < homes; home++) {
          out.write(
              "home-"
                  + home
                  + ",2024-03-01T"
                  + time
                  + ":00Z,"
                  + BigDecimal.valueOf(random.nextInt(2000), 3)
                  + "\n");
        }
      }
    }
    // The example's own policy asks for more than a dozen homes.
    Path policy =
        Files.writeString(
            folder.resolve("policy.yaml"),
            "privacyPolicy: {kwh: {option: aggr, clients: 10, window: 30m}}");
    return new Readings(example, file, policy, sum(file));
  }

  static Readings london(Path example, Path datasets) throws IOException {
    Path file = datasets.resolve("london-smart-meters/readings.csv");
    return new Readings(example, file, example.resolve("policy.yaml"), sum(file));
  }

  /** Fails unless the rows add up to the plain sum. */
  Installation.Run replayOn(Installation zeph) throws IOException, InterruptedException {
    Installation.Run run =
        zeph.run(
            List.of(
                "replay",
                "--schema=" + example.resolve("schema.yaml"),
                "--policy=" + policy,
                "--query=" + example.resolve("hourly.sql"),
                "--input=" + file,
                "--id-column=home",
                "--time-column=time",
                "--format=jsonl"));
    BigDecimal released = BigDecimal.ZERO;
    for (String row : run.output()) {
      released = released.add(JSON.readTree(row).path("total").decimalValue());
    }
    if (released.compareTo(total) != 0) {
      throw new IllegalStateException(
          "the rows of " + file + " add up to " + released + ", not " + total);
    }
    return run;
  }

  private static BigDecimal sum(Path file) throws IOException {
    try (Stream<String> lines = Files.lines(file)) {
      return lines
          .skip(1)
          .map(
              line ->
                  new BigDecimal(line.substring(line.lastIndexOf(',') + 1))
                      .setScale(3, RoundingMode.HALF_EVEN))
          .reduce(BigDecimal.ZERO, BigDecimal::add);
    }
  }
}
