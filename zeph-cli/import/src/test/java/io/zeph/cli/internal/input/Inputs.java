package io.zeph.cli.internal.input;

import io.zeph.cli.internal.input.table.InputFile;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.SchemaParser;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a text as replay and produce do, and gives each reading as a line. */
final class Inputs {
  static final String SCHEMA =
      """
      name: Meter
      tick: 30m
      metadataAttributes:
        - {name: tariff, type: [enum, optional], symbols: [Std, ToU]}
        - {name: country, type: [string, optional]}
      streamAttributes:
        - {name: kwh, type: decimal, scale: 3, min: 0, max: 20, optional: true}
        - {name: steps, type: integer, min: 0, max: 9000, optional: true}
      streamPolicyOptions:
        - {name: open, option: public}
      """;
  static final Windows HOURS = new Windows(3_600_000, Windows.UTC);
  static final Windows DAYS = new Windows(86_400_000, Windows.UTC);

  private final Path dir;
  String schema = SCHEMA;
  String name = "in.csv";
  String idColumn = "home";
  List<String> timeColumns = List.of("time");
  Set<String> queried = Set.of("kwh");
  Windows windows = HOURS;
  Path metadata;
  InputReport report;
  final List<String> warned = new ArrayList<>();

  Inputs(Path dir) {
    this.dir = dir;
  }

  List<String> rows(String text, String... options) {
    return rows(sort(text, options));
  }

  SortedReadings sort(String text, String... options) {
    return sort(text.getBytes(StandardCharsets.UTF_8), options);
  }

  SortedReadings sort(byte[] bytes, String... arguments) {
    InputOptions options = options(arguments);
    ReadingsFile file =
        new ReadingsFile(
            InputFile.of(write(name, bytes), options.encoding()),
            new OwnerSource(idColumn, metadata, Map.of()),
            options,
            SchemaParser.parse("schema", schema),
            queried,
            dir);
    report = file.report();
    return file.sort(windows, line -> {});
  }

  List<String> feed(String text, String... options) {
    return feed(write(name, text.getBytes(StandardCharsets.UTF_8)), options);
  }

  List<String> pipe(String text, String... options) {
    InputStream stdin = System.in;
    System.setIn(new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)));
    try {
      return feed((Path) null, options);
    } finally {
      System.setIn(stdin);
    }
  }

  Path write(String file, byte[] bytes) {
    try {
      return Files.write(dir.resolve(file), bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<String> rows(SortedReadings readings) {
    List<String> rows = new ArrayList<>();
    readings.forEach(
        (owner, millis, reading) ->
            rows.add(readings.owners().get(owner).id() + " " + text(millis, reading)));
    return rows;
  }

  private List<String> feed(Path file, String... arguments) {
    InputOptions options = options(arguments);
    ReadingFeed feed =
        new ReadingFeed(
            InputFile.of(file, options.encoding()),
            options,
            SchemaParser.parse("schema", schema),
            warned::add);
    List<String> rows = new ArrayList<>();
    feed.check(() -> dir, (millis, reading, clamped) -> {});
    report = feed.forEach((millis, reading, clamped) -> rows.add(text(millis, reading)));
    return rows;
  }

  private InputOptions options(String... more) {
    return InputOptions.parse(
        Stream.concat(timeColumns.stream().map(each -> "--time-column=" + each), Stream.of(more))
            .toArray(String[]::new));
  }

  private static String text(long millis, EncodedReading reading) {
    return Instant.ofEpochMilli(millis).toString().replace(":00Z", "Z")
        + " "
        + (reading.isPresent(0) ? Long.toString(reading.value(0)) : "none")
        + (reading.isPresent(1) ? " " + reading.value(1) : "");
  }
}
