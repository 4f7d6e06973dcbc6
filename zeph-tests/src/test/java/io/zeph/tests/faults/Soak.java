package io.zeph.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.ledger.Database;
import io.zeph.server.internal.kafka.ServerClients;
import io.zeph.server.internal.kafka.StoreMemory;
import io.zeph.server.internal.kafka.Wiring;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs a deployment with one dead device for many minutes, prints what each part holds, and fails
 * if any of it grows.
 */
public final class Soak {
  private static final int SAMPLES = 20;
  private static final double MIB = 1 << 20;

  /** The heap is resident from the start, so that growth of the process is native memory. */
  private static final List<String> FIXED_HEAP =
      List.of("-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch");

  /** Small enough for this light load to reach both limits in the first minutes. */
  private static final String SERVER_SETTINGS =
      "  " + StoreMemory.BYTES_CONFIG + ": 8388608\nretention: 1m";

  /** Something that may rise by a tenth, and by its slack, between the two halves of the run. */
  private record Gauge(String name, double slack, Callable<Number> reader) {}

  private Soak() {}

  /** Takes a folder to work in, and the minutes to run. */
  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[0]).toAbsolutePath();
    long interval = Duration.ofMinutes(Long.parseLong(args[1])).toMillis() / SAMPLES;
    try (Rig rig =
        new Rig(
            Files.createTempDirectory(Files.createDirectories(folder), "run"),
            Workload.SOAK,
            FIXED_HEAP)) {
      rig.start(1, SERVER_SETTINGS, "tokenRetention: 1m");
      long first = rig.awaitFullWindow();
      List<Gauge> gauges = gauges(rig);
      double[][] values = new double[gauges.size()][SAMPLES];
      System.out.println(gauges.stream().map(Gauge::name).collect(Collectors.joining("\t")));
      long began = System.currentTimeMillis();
      for (int sample = 0; sample < SAMPLES; sample++) {
        Thread.sleep(Math.max(0, began + (sample + 1) * interval - System.currentTimeMillis()));
        for (int i = 0; i < gauges.size(); i++) {
          values[i][sample] = gauges.get(i).reader().call().doubleValue();
          System.out.printf("%.1f%s", values[i][sample], i + 1 < gauges.size() ? "\t" : "\n");
        }
      }
      verifyRows(rig, first);
      for (int i = 0; i < gauges.size(); i++) {
        double early = Arrays.stream(values[i], 0, SAMPLES / 2).max().orElseThrow();
        double late = Arrays.stream(values[i], 3 * SAMPLES / 4, SAMPLES).average().orElseThrow();
        assertThat(late)
            .as(gauges.get(i).name())
            .isLessThanOrEqualTo(1.1 * early + gauges.get(i).slack());
      }
    }
  }

  private static void verifyRows(Rig rig, long first) throws IOException {
    long last = rig.awaitFullWindow();
    for (Query query : Workload.SOAK.queries()) {
      rig.awaitRows(query, first, last, Witness.Seen::isReleased);
    }
    rig.verify();
    rig.report("Every row matches the plaintext", first);
    assertThat(rig.witness(Query.PLAIN).rowsFrom(first))
        .filteredOn(Witness.Seen::isReleased)
        .allMatch(seen -> seen.row().path("expected").asInt() == Workload.SOAK.enrolled());
    for (Query query : List.of(Query.REVISED, Query.BILLS)) {
      // With none, the dead device would have left nothing that could grow.
      assertThat(rig.metric("dormant_windows", query))
          .as("dormant windows of %s", query.id())
          .isBetween(1.0, 2.0 * Workload.SOAK_LATE_SECONDS * 1000 / Workload.WINDOW_MILLIS);
    }
  }

  private static List<Gauge> gauges(Rig rig) {
    List<Gauge> gauges = new ArrayList<>();
    for (Jvm jvm : List.of(rig.servers.get(0), rig.controllers.get(0), rig.meters.get(0))) {
      gauges.add(new Gauge(jvm.name() + " live heap MiB", 1, () -> liveHeap(jvm) / MIB));
      gauges.add(new Gauge(jvm.name() + " resident MiB", 0, () -> resident(jvm) / MIB));
      // Files are compacted, or deleted, a few MiB at a time.
      gauges.add(
          new Gauge(jvm.name() + " disk MiB", 4, () -> size(rig.folder.resolve(jvm.name())) / MIB));
    }
    for (String store : Wiring.STORES) {
      gauges.add(new Gauge(store + " keys", 2 * Workload.STREAMS, () -> keys(rig, store)));
    }
    for (Query query : Workload.SOAK.queries()) {
      for (String metric : List.of("open_windows", "dormant_windows")) {
        gauges.add(new Gauge(query.id() + " " + metric, 5, () -> rig.metric(metric, query)));
      }
    }
    for (String table : List.of("spent", "claim", "answer")) {
      gauges.add(new Gauge("ledger " + table + " rows", Workload.STREAMS, () -> rows(rig, table)));
    }
    return gauges;
  }

  /** The histogram follows a full collection, and ends with its total. */
  private static long liveHeap(Jvm jvm) {
    return number(
        "Total\\s+\\d+\\s+(\\d+)",
        Jvm.run(Jvm.tool("jcmd"), Long.toString(jvm.pid()), "GC.class_histogram"));
  }

  private static long resident(Jvm jvm) throws IOException {
    return 1024
        * number("VmRSS:\\s+(\\d+)", Files.readString(Path.of("/proc/" + jvm.pid(), "status")));
  }

  private static long number(String pattern, String text) {
    return Long.parseLong(
        Pattern.compile(pattern).matcher(text).results().findFirst().orElseThrow().group(1));
  }

  /** {@link java.io.File} takes a file that has just been deleted for an empty one. */
  private static long size(Path path) {
    String[] names = path.toFile().list();
    return names == null
        ? path.toFile().length()
        : Stream.of(names).map(path::resolve).mapToLong(Soak::size).sum();
  }

  private static int keys(Rig rig, String store) {
    Set<List<Object>> keys = new HashSet<>();
    rig.read(
        ServerClients.applicationId(rig.topics().deployment()) + "-" + store + "-changelog",
        record -> {
          List<Object> key = List.of(record.partition(), Bytes.of(record.key()));
          if (record.value() == null) {
            keys.remove(key);
          } else {
            keys.add(key);
          }
        });
    return keys.size();
  }

  private static long rows(Rig rig, String table) throws SQLException {
    Path ledger = rig.folder.resolve("controller-0").resolve(Database.FILE_NAME);
    try (Connection connection =
            DriverManager.getConnection("jdbc:sqlite:file:" + ledger + "?mode=ro");
        Statement statement = connection.createStatement();
        ResultSet count = statement.executeQuery("SELECT count(*) FROM " + table)) {
      count.next();
      return count.getLong(1);
    }
  }
}
