package io.zeph.cli.internal.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.producer.ZephProducer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** The alert rules and the dashboard ask only for what running daemons serve. */
@ExtendWith(SharedTrial.class)
@Timeout(180)
class MonitoringTest {
  private static final Path FILES = Path.of("../../deploy/monitoring");

  /** What Prometheus adds by itself. */
  private static final Set<String> TARGET_LABELS = Set.of("job", "instance");

  private static final Pattern SAMPLE = Pattern.compile("(?m)^(\\w+)(?:\\{(.*)})? \\S+$");
  private static final Pattern LABEL = Pattern.compile("(\\w+)(?:=|!=|=~|!~)\"");
  private static final Pattern GROUPING =
      Pattern.compile("\\b(?:by|on|without|ignoring) \\(([^)]*)\\)");

  /** A word that is no function, once strings, labels, ranges and keywords are gone. */
  private static final Pattern METRIC = Pattern.compile("\\b([a-z]\\w*)\\b(?!\\s*\\()");

  @Test
  void everyQuery_namesMetricsAndLabelsOfRealDaemons(Trial trial) throws IOException {
    List<String> queries = new ArrayList<>();
    for (String file : List.of("alerts.yaml", "dashboard.json")) {
      JsonNode document = new YAMLMapper().readTree(FILES.resolve(file).toFile());
      assertThat(document.findValuesAsText("expr")).hasSizeGreaterThan(10);
      queries.addAll(document.findValuesAsText("expr"));
    }
    releaseARow(trial);

    Map<String, Set<String>> served =
        await()
            .until(() -> scrape(trial), all -> all.containsKey("zeph_query_last_released_seconds"));

    assertThat(queries)
        .allSatisfy(query -> assertThat(unknownIn(query, served)).as(query).isEmpty());
    assertThat(unknownIn("sum by (size) (rate(zeph_owner[5m])) > zeph_ready{kind=\"a\"}", served))
        .containsExactlyInAnyOrder("size", "zeph_owner", "kind");
  }

  @Test
  void daemons_areReady_andCountDownToTheirExpiries(Trial trial) {
    for (String daemon : List.of("server", "controller")) {
      await().untilAsserted(() -> assertThat(metrics(trial, daemon)).contains("zeph_ready 1.0"));
      for (String labels :
          List.of("service_certificate\",name=\"stats", "revocation_list\",name=\"")) {
        String series = "zeph_expiry_seconds{kind=\"" + labels + "\"} ";
        String line =
            await()
                .until(
                    () ->
                        metrics(trial, daemon)
                            .lines()
                            .filter(each -> each.startsWith(series))
                            .findAny()
                            .orElse(""),
                    found -> !found.isEmpty());
        assertThat(Double.parseDouble(line.substring(series.length())) / 86_400)
            .isBetween(364.9, 365.0);
      }
    }
  }

  private static List<String> unknownIn(String query, Map<String, Set<String>> served) {
    String bare =
        GROUPING
            .matcher(query)
            .replaceAll("")
            .replaceAll("\\{[^}]*}|\\[[^]]*]|\\b(and|or|unless|offset|bool)\\b", " ");
    List<String> unknown = new ArrayList<>();
    Set<String> labels = new HashSet<>(TARGET_LABELS);
    for (String metric : groups(METRIC, bare)) {
      if (served.containsKey(metric)) {
        labels.addAll(served.get(metric));
      } else if (!metric.equals("up")) {
        unknown.add(metric);
      }
    }
    List<String> used = new ArrayList<>(groups(LABEL, query));
    groups(GROUPING, query).forEach(list -> used.addAll(groups(Pattern.compile("(\\w+)"), list)));
    used.stream().filter(label -> !labels.contains(label)).forEach(unknown::add);
    return unknown;
  }

  /** The labels of each metric. */
  private static Map<String, Set<String>> scrape(Trial trial) throws IOException {
    Map<String, Set<String>> served = new HashMap<>();
    String both = metrics(trial, "server") + metrics(trial, "controller");
    for (MatchResult sample : SAMPLE.matcher(both).results().toList()) {
      served
          .computeIfAbsent(sample.group(1), name -> new HashSet<>())
          .addAll(groups(LABEL, String.valueOf(sample.group(2))));
    }
    return served;
  }

  private static String metrics(Trial trial, String daemon) throws IOException {
    try (InputStream in = trial.client(daemon, null).open("GET", "/metrics", null)) {
      return SmallFiles.read(in, "metrics");
    }
  }

  private static List<String> groups(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }

  /** Some metrics exist only while a query runs and has released a window. */
  private static void releaseARow(Trial trial) throws IOException {
    Path schema =
        Files.writeString(
            trial.file("watched.yaml"),
            """
            name: Watched
            tick: 1h
            streamAttributes: [{name: x, type: integer, min: 0, max: 9}]
            streamPolicyOptions: [{name: own, option: stream-aggregate, window: [1h]}]
            """);
    Path policy =
        Files.writeString(
            trial.file("watched-policy.yaml"), "backfill: true\nprivacyPolicy: {x: {option: own}}");
    trial.on("server", "admin", "sql", "--register", schema).succeeded();
    trial.on("controller", "admin", "controller", "register", schema).succeeded();
    trial.addOwner("monitored", "Watched");
    trial
        .on("controller", "admin", "policy", "set", "monitored", "monitored-meter", policy)
        .succeeded();
    Instant start = Instant.now().truncatedTo(ChronoUnit.HOURS).minus(2, ChronoUnit.HOURS);
    try (ZephProducer device =
        ZephProducer.builder(trial.file("monitored-state"))
            .kafkaProperties(trial.kafka("producer"))
            .eventTime()
            .open(Files.readString(trial.file("monitored.credentials")))) {
      device.send(start, Map.of("x", 1));
      device.advanceTo(start.plus(1, ChronoUnit.HOURS));
      device.flush().join();
    }
    String sql =
        "CREATE STREAM Watching WITH (START_TIME = '%s') AS SELECT SUM(x) FROM Watched WINDOW"
            + " TUMBLING (SIZE 1 HOUR) GROUP BY STREAM_ID;";
    await().until(() -> trial.on("server", "launch", "sql", sql.formatted(start)).code() == 0);
  }
}
