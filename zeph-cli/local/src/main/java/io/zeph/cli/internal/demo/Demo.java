package io.zeph.cli.internal.demo;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.cli.internal.demo.GeneratedHomes.Reading;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.deployment.TopicReader;
import io.zeph.cli.internal.output.OutputFormat;
import io.zeph.cli.internal.output.RowPrinter;
import io.zeph.cli.internal.replay.Devices;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.engine.Engine;
import io.zeph.query.internal.result.Note;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Sql;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs the main job on generated readings, and tells what each party gets to see. */
final class Demo {
  private static final int SAMPLES = 3;
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private final LocalDeployment deployment;
  private final Terminal terminal;
  private final List<Reading> readings;
  private final Schema schema = SchemaParser.parse("schema", DemoScript.SCHEMA);
  private final BoundQuery query =
      Binder.bind(Sql.parseQuery("query", DemoScript.EXACT), List.of(schema));
  private final Instant from;
  private final Instant until;

  Demo(LocalDeployment deployment, Terminal terminal, List<Reading> readings) {
    this.deployment = deployment;
    this.terminal = terminal;
    this.readings = readings;
    from = readings.get(0).time();
    until = from.plus(Duration.ofHours(GeneratedHomes.HOURS));
  }

  void run() {
    send(enrol());
    showServerView();
    showNoisyResult();
    showExactResults();
    showRefusal();
    say("%nNext: run your own file with `zeph replay`; docs/replay.md shows how.");
  }

  private List<String> enrol() {
    deployment.registerSchema("schema", DemoScript.SCHEMA);

    List<Enrolment> homes =
        IntStream.range(0, GeneratedHomes.COUNT).mapToObj(this::enrolment).toList();
    Map<String, String> credentials =
        deployment.enrol(deployment.controller(), homes, terminal.progress());
    return homes.stream()
        .map(home -> Objects.requireNonNull(credentials.get(home.stream())))
        .toList();
  }

  private Enrolment enrolment(int home) {
    boolean exact = home < GeneratedHomes.EXACT;
    String policy = exact ? DemoScript.EXACT_POLICY : DemoScript.NOISY_POLICY;
    return Enrolment.of(GeneratedHomes.id(home), GeneratedHomes.id(home), schema.name())
        .withMetadata(Map.of("area", exact ? "South" : "North"))
        .withPolicy(PolicyText.of("policy", policy).withBackfill());
  }

  private void send(List<String> credentials) {
    terminal.progress().step("Encrypting readings");
    Window span = new Window(from.toEpochMilli(), until.toEpochMilli());
    EncodedReading encoded = new EncodedReading(schema);
    try (Devices devices =
        new Devices(deployment, credentials, query.disclosure().windows(), span)) {
      for (Reading reading : readings) {
        encoded.set(0, reading.kwh());
        devices.add(reading.home(), reading.time().toEpochMilli(), encoded);
      }
      devices.finish(terminal.progress());
    }
    say(
        """
        Zeph demo. All readings are generated: none comes from a real home.
        Kafka, the transformer and the controllers are the real ones; cryptography: %s.

        1. What owners allow

        %d homes sent %d half-hourly readings. Each has its own keys and controller.
        The %d in the North allow only noisy totals, within a budget of epsilon = 1 a day:

          %s

        The %d in the South allow exact hourly totals over at least 20 homes:

          %s\
        """,
        Engine.current().description(),
        GeneratedHomes.COUNT,
        readings.size(),
        GeneratedHomes.COUNT - GeneratedHomes.EXACT,
        DemoScript.NOISY_POLICY,
        GeneratedHomes.EXACT,
        DemoScript.EXACT_POLICY);
  }

  private void showServerView() {
    String home = GeneratedHomes.id(0);
    List<CipherRecord> records = new ArrayList<>();
    try (TopicReader topic =
        TopicReader.fromStart(deployment.kafka(), deployment.topics().records())) {
      deployment.await(
          "the records of " + home,
          SAMPLES,
          () -> {
            topic.poll(home).stream()
                .filter(CipherRecord.FORMAT::matches)
                .map(CipherRecord.FORMAT::decodeTagged)
                .forEach(records::add);
            return records.size();
          });
    }
    say("%n2. What the server sees%n");
    say(
        "The first records of %s, read back from the topic %s:%n",
        home, deployment.topics().records());
    say("  %-20s  %-11s  %s", "time", "on device", "in Kafka (count, sum, sum of squares)");
    List<Reading> own = readings.stream().filter(reading -> reading.home() == 0).toList();
    for (int i = 0; i < SAMPLES; i++) {
      String words =
          Arrays.stream(records.get(i).values().array())
              .limit(3)
              .mapToObj(HexFormat.of()::toHexDigits)
              .collect(Collectors.joining(" "));
      say("  %-20s  %-11s  %s", own.get(i).time(), own.get(i).kwh() + " kWh", words);
    }
  }

  private void showNoisyResult() {
    JsonNode row = parse(release("EveningUse", DemoScript.NOISY, 1).get(0));
    if (row.has(Row.REASON)) {
      throw new ZephException("the noisy row was withheld: " + row.path(Row.REASON).asText());
    }
    say("%n3. What analysts get: noisy totals%n%n%s", DemoScript.NOISY.indent(2));
    String line = "  %-12s  %8s  %-14s  %s";
    say(line, "kWh", "released", "95% interval", "exact (only this demo knows)");
    for (int i = 0; i + 1 < DemoScript.EDGES.size(); i++) {
      BigDecimal low = DemoScript.EDGES.get(i);
      BigDecimal high = DemoScript.EDGES.get(i + 1);
      JsonNode interval = row.path(Row.CI95).path("half_hours").path(i);
      say(
          line,
          low + " to " + high,
          row.path("half_hours").path(i),
          interval.path(0) + " to " + interval.path(1),
          readings.stream()
              .filter(each -> !each.isExact())
              .filter(each -> each.kwh().compareTo(low) >= 0 && each.kwh().compareTo(high) < 0)
              .count());
    }
    say("%nThe homes add the noise themselves. However the server groups them, it learns little");
    say("about any one, and with more homes the noise stays the same.");
  }

  /** Runs a query, and returns its rows in time order. */
  private List<byte[]> release(String name, String sql, int windows) {
    terminal.progress().step("Releasing rows");
    List<byte[]> rows = new ArrayList<>();
    deployment.analyst().backfill(name, "query", sql, from, until);
    try (TopicReader results =
        TopicReader.fromStart(deployment.kafka(), deployment.topics().results())) {
      deployment.await(
          "the query's rows",
          windows,
          () -> {
            rows.addAll(results.poll(name));
            terminal.progress().update(rows.size(), windows);
            return rows.size();
          });
    }
    rows.sort(Comparator.comparing(row -> startOf(parse(row))));
    return rows;
  }

  private void showExactResults() {
    List<byte[]> rows = release("HourlyUse", DemoScript.EXACT, GeneratedHomes.HOURS);
    say("%n4. What analysts get: exact totals%n%n%s", DemoScript.EXACT.indent(2));
    List<String> fields =
        query.projection().fieldsWithout(Note.values()).stream()
            .filter(field -> !field.equals(Row.WINDOW_END))
            .toList();
    try (RowPrinter printer = RowPrinter.create(OutputFormat.TABLE, fields, terminal.out())) {
      rows.forEach(printer::print);
    }
    say("");
    explain(rows.stream().map(Demo::parse).toList());
  }

  private void explain(List<JsonNode> rows) {
    int released = 0;
    for (JsonNode row : rows) {
      Instant start = startOf(row);
      List<Reading> hour =
          readings.stream()
              .filter(Reading::isExact)
              .filter(
                  reading ->
                      Duration.between(start, reading.time()).toHours() == 0
                          && !reading.time().isBefore(start))
              .toList();
      if (row.has(Row.REASON)) {
        say(
            "In the hour from %s only %d homes were online, so nobody can open its total.",
            start, hour.stream().map(Reading::home).distinct().count());
      } else if (row.path("total")
              .decimalValue()
              .compareTo(hour.stream().map(Reading::kwh).reduce(BigDecimal.ZERO, BigDecimal::add))
          == 0) {
        released++;
      } else {
        throw new ZephException("the total from " + start + " differs from the generated readings");
      }
    }
    say("All %d released totals equal the plain sums of the generated readings.", released);
    say("%nThese homes trust the server not to regroup them from hour to hour: within days, exact");
    say("totals of changing sets would give away each home's average. Only noise prevents that.");
  }

  private void showRefusal() {
    try {
      deployment.analyst().backfill("EachHome", "query", DemoScript.FORBIDDEN, from, until);
    } catch (PolicyRefusedException refusal) {
      say(
          "%n5. What analysts do not get%n%n%s%nRefused: %s",
          DemoScript.FORBIDDEN.indent(2), String.valueOf(refusal.getMessage()));
      return;
    }
    throw new ZephException("a query of single homes was not refused");
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void say(String format, Object... arguments) {
    terminal.progress().clear();
    terminal.out().println(String.format(Locale.ROOT, format, arguments));
    terminal.out().flush();
  }

  private static Instant startOf(JsonNode row) {
    return Instant.parse(row.path(Row.WINDOW_START).asText());
  }

  private static JsonNode parse(byte[] row) {
    try {
      return JSON.readTree(row);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
