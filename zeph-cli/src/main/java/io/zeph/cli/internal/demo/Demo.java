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
import io.zeph.crypto.internal.Engine;
import io.zeph.server.internal.result.Row;
import io.zeph.server.internal.sql.Binder;
import io.zeph.server.internal.sql.BoundQuery;
import io.zeph.server.internal.sql.Sql;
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
  private static final int MINIMUM_HOMES = 20;
  private static final String SCHEMA =
      """
      name: SmartMeter
      tick: 30m
      maxEventsPerTick: 1
      streamAttributes:
        - {name: kwh, type: decimal, scale: 3, min: 0, max: 20, aggregations: [var]}
      streamPolicyOptions:
        - {name: aggr, option: aggregate, clients: [%d], window: [1h], collusion: 0.1}
      """
          .formatted(MINIMUM_HOMES);
  private static final String POLICY =
      "privacyPolicy: {kwh: {option: aggr, clients: " + MINIMUM_HOMES + ", window: 1h}}";
  private static final String ALLOWED =
      """
      SELECT SUM(kwh) AS total, AVG(kwh) AS mean, VAR_POP(kwh) AS spread
      FROM SmartMeter WINDOW TUMBLING (SIZE 1 HOUR);\
      """;
  private static final String FORBIDDEN =
      """
      SELECT STREAM_ID, SUM(kwh) AS total
      FROM SmartMeter WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY STREAM_ID;\
      """;
  private static final String QUERY_NAME = "HourlyUse";
  private static final int SAMPLES = 3;
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private final LocalDeployment deployment;
  private final Terminal terminal;
  private final List<Reading> readings;
  private final Schema schema = SchemaParser.parse("schema", SCHEMA);
  private final BoundQuery query = Binder.bind(Sql.parseQuery("query", ALLOWED), List.of(schema));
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
    showResults();
    showRefusal();
    say("%nNext: run your own file with `zeph replay`; docs/replay.md shows how.");
  }

  private List<String> enrol() {
    deployment.registerSchema("schema", SCHEMA);
    terminal.progress().step("Enrolling owners");
    PolicyText policy = PolicyText.of("policy", POLICY).withBackfill();
    List<String> ids =
        IntStream.range(0, GeneratedHomes.COUNT).mapToObj(GeneratedHomes::id).toList();
    Map<String, String> credentials =
        deployment.enrol(
            deployment.controller(),
            ids.stream()
                .map(id -> Enrolment.of(id, id, schema.name()).withPolicy(policy))
                .toList());
    return ids.stream().map(id -> Objects.requireNonNull(credentials.get(id))).toList();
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

        %d homes sent %d half-hourly readings. Each has its own keys and controller,
        and allows only hourly totals over at least %d homes:

          %s\
        """,
        Engine.current().description(),
        GeneratedHomes.COUNT,
        readings.size(),
        MINIMUM_HOMES,
        POLICY);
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
              .mapToObj(HexFormat.of()::toHexDigits)
              .collect(Collectors.joining(" "));
      say("  %-20s  %-11s  %s", own.get(i).time(), own.get(i).kwh() + " kWh", words);
    }
  }

  private void showResults() {
    terminal.progress().step("Releasing rows");
    List<byte[]> rows = new ArrayList<>();
    deployment.analyst().backfill(QUERY_NAME, "query", ALLOWED, from, until);
    try (TopicReader results =
        TopicReader.fromStart(deployment.kafka(), deployment.topics().results())) {
      deployment.await(
          "the query's rows",
          GeneratedHomes.HOURS,
          () -> {
            rows.addAll(results.poll(QUERY_NAME));
            return rows.size();
          });
    }
    rows.sort(Comparator.comparing(row -> startOf(parse(row))));
    say("%n3. What analysts get%n%n%s", ALLOWED.indent(2));
    List<String> fields =
        query.projection().fields().stream()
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
  }

  private void showRefusal() {
    try {
      deployment.analyst().backfill("EachHome", "query", FORBIDDEN, from, until);
    } catch (PolicyRefusedException refusal) {
      say(
          "%n4. What analysts do not get%n%n%s%nRefused: %s",
          FORBIDDEN.indent(2), String.valueOf(refusal.getMessage()));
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
