package io.zeph.tests.oracle;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Real readings from the folder that ZEPH_DATASETS names. Tests are skipped without it. */
public final class Datasets {
  private static final DateTimeFormatter AMERICAN =
      DateTimeFormatter.ofPattern("M/d/yyyy h:mm:ss a", Locale.US);

  private Datasets() {}

  public static Path file(String name) {
    String folder = System.getenv("ZEPH_DATASETS");
    assumeTrue(folder != null, "ZEPH_DATASETS is not set");
    return Path.of(folder).resolve(name);
  }

  public static List<Oracle.Sample> london() {
    return cells("london-smart-meters/readings.csv").stream()
        .map(
            row ->
                new Oracle.Sample(
                    row[0],
                    LocalDateTime.parse(row[1].replace(' ', 'T').replace("Z", ""))
                        .toInstant(ZoneOffset.UTC),
                    row[2].matches("[0-9.]+")
                        ? new BigDecimal(row[2]).setScale(3, RoundingMode.HALF_EVEN)
                        : null))
        .toList();
  }

  public static Map<String, String> londonAcorns() {
    return cells("london-smart-meters/homes.csv").stream()
        .collect(Collectors.toMap(row -> row[0], row -> row[2]));
  }

  public static List<Oracle.Sample> fitbit() {
    return cells("fitbit-calories/readings.csv").stream()
        .map(
            row ->
                new Oracle.Sample(
                    row[0],
                    LocalDateTime.parse(row[1], AMERICAN).toInstant(ZoneOffset.UTC),
                    new BigDecimal(row[2])))
        .toList();
  }

  private static List<String[]> cells(String name) {
    try (Stream<String> lines = Files.lines(file(name))) {
      return lines.skip(1).map(line -> line.split(",", -1)).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
