package io.zeph.cli.internal.replay;

import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.input.InputOptions;
import io.zeph.cli.internal.input.InvalidRows;
import io.zeph.cli.internal.input.ReadingsFile;
import io.zeph.cli.internal.input.SortedReadings;
import io.zeph.cli.internal.output.OutputFormat;
import io.zeph.cli.internal.terminal.Cleanup;
import io.zeph.cli.internal.terminal.Progress;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.crypto.internal.Engine;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Suggestions;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code zeph replay}. */
@Command(
    name = "replay",
    description = {
      "Run a query over a CSV file of readings, through the whole protocol.",
      "Each id becomes an owner with its own keys, producer and controller. Only ciphertexts reach"
          + " Kafka."
    })
public final class ReplayCommand implements Runnable {
  /** A larger file takes long enough to sort that the broker can start meanwhile. */
  private static final long LARGE_FILE_BYTES = 1 << 20;

  private static final Pattern SERVERS =
      Pattern.compile("[^\\s,]+:\\d{1,5}(, ?[^\\s,]+:\\d{1,5}){0,99}");

  private final Terminal terminal;

  @Option(
      names = "--schema",
      required = true,
      paramLabel = "FILE",
      description = "The stream's schema, in YAML.")
  private Path schema = Path.of("");

  @Option(
      names = "--policy",
      required = true,
      paramLabel = "FILE",
      description = "The policy that every owner chooses, in YAML.")
  private Path policy = Path.of("");

  @Option(
      names = "--query",
      required = true,
      paramLabel = "FILE",
      description = "One SELECT or CREATE STREAM.")
  private Path query = Path.of("");

  @Option(
      names = "--input",
      required = true,
      paramLabel = "FILE",
      description = "The readings, as CSV with a header, in any order.")
  private Path input = Path.of("");

  @Option(
      names = "--id-column",
      required = true,
      paramLabel = "NAME",
      description = "The column that names each row's owner.")
  private String idColumn = "";

  @Option(
      names = "--time-column",
      required = true,
      paramLabel = "NAME",
      description = "The column with each row's time.")
  private String timeColumn = "";

  @Option(
      names = "--metadata",
      paramLabel = "FILE",
      description = "The owners' metadata, as CSV with the same id column.")
  private @Nullable Path metadata;

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "The zone of times that name none, such as Europe/London. Default: UTC.")
  private String timeZone = "UTC";

  @Option(
      names = "--time-format",
      paramLabel = "FORMAT",
      description =
          "Where the file does not settle it: day-first, month-first, epoch-seconds, epoch-millis,"
              + " spreadsheet, or a pattern such as 'dd/MM/yyyy HH:mm'.")
  private @Nullable String timeFormat;

  @Option(
      names = "--skip-invalid",
      description = "Count and report invalid rows, and go on without them.")
  private boolean skipInvalid;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (the default), jsonl or csv.")
  private OutputFormat format = OutputFormat.TABLE;

  @Option(
      names = "--recipient-key",
      paramLabel = "FILE",
      description =
          "Open rows for the query's RECIPIENT with this key. Default: print them sealed.")
  private @Nullable Path recipientKey;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Keep the deployment, with all its keys, in this new folder.")
  private @Nullable Path dataDir;

  @Option(
      names = "--bootstrap-server",
      paramLabel = "HOST:PORT",
      description = "Use this Kafka broker instead of an embedded one.")
  private @Nullable String bootstrapServer;

  public ReplayCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    long started = System.nanoTime();
    ZoneId zone = zone();
    checkPlaces();
    ReplayJob job = ReplayJob.read(schema, policy, query, recipientKey);
    InputOptions options =
        new InputOptions(
            input, idColumn, timeColumn, metadata, job.policy().metadata(), zone, timeFormat);
    InvalidRows invalid = new InvalidRows(skipInvalid);
    Progress progress = terminal.progress();
    try (Cleanup cleanup = new Cleanup()) {
      Path scratch = cleanup.tempDirectory("zeph-replay-");
      ReadingsFile file =
          new ReadingsFile(options, job.schema(), job.queriedAttributes(), invalid, scratch);
      Supplier<LocalDeployment> starter = starter(job, scratch, cleanup);
      progress.step("Checking rows");
      SortedReadings readings = file.sort(job.windows(), line -> progress.update(line, 0));
      Replay replay = new Replay(job, input.toString(), readings, progress);
      warn(invalid, readings, replay);
      progress.step(
          bootstrapServer == null
              ? "Starting Kafka and the transformer"
              : "Starting the transformer");
      LocalDeployment deployment = starter.get();
      if (bootstrapServer != null) {
        progress.note("The topics " + deployment.folder().name() + ".* stay on the broker.");
      }
      long rows = replay.run(deployment, format, terminal.out());
      progress.note(
          String.format(
              Locale.ROOT,
              "Replayed %s of %s in %.1f s, with %s: %s%s.",
              counted(readings.count(), "reading"),
              counted(readings.owners().size(), "owner"),
              (System.nanoTime() - started) / 1e9,
              Engine.current().description(),
              counted(rows, "row"),
              invalid.count() == 0 ? "" : "; skipped " + counted(invalid.count(), "invalid row")));
    }
  }

  /** A deployment that would leave something behind starts only once the input has passed. */
  private Supplier<LocalDeployment> starter(ReplayJob job, Path scratch, Cleanup cleanup) {
    Path folder = Objects.requireNonNullElse(dataDir, scratch.resolve("deployment"));
    Supplier<LocalDeployment> start =
        () ->
            cleanup.open(
                () ->
                    LocalDeployment.start(
                        DeploymentFolder.create(folder, job.service(), bootstrapServer)
                            .addTrustees(job.trustees())));
    boolean early =
        dataDir == null && bootstrapServer == null && input.toFile().length() > LARGE_FILE_BYTES;
    return early ? CompletableFuture.supplyAsync(start)::join : start;
  }

  private void warn(InvalidRows invalid, SortedReadings readings, Replay replay) {
    invalid.examples().forEach(example -> terminal.warn("skipped " + example));
    if (invalid.count() > invalid.examples().size()) {
      terminal.warn(
          "skipped " + counted(invalid.count() - invalid.examples().size(), "more invalid row"));
    }
    if (readings.clamped() > 0) {
      terminal.warn("clamped " + counted(readings.clamped(), "value") + " to the schema's bounds");
    }
    if (!replay.anyOwnerMatches()) {
      terminal.warn("no owner matches the query's WHERE clause");
    }
  }

  private ZoneId zone() {
    Set<String> zones = ZoneId.getAvailableZoneIds();
    try {
      return ZoneId.of(
          zones.stream().filter(timeZone::equalsIgnoreCase).findAny().orElse(timeZone));
    } catch (DateTimeException e) {
      throw new InvalidInputException(
          "--time-zone "
              + Suggestions.quote(timeZone)
              + " is not a zone like Europe/London or +05:30."
              + Suggestions.didYouMean(timeZone, zones));
    }
  }

  private void checkPlaces() {
    if (dataDir != null) {
      DeploymentFolder.requireUnused(dataDir);
    }
    if (bootstrapServer != null && !SERVERS.matcher(bootstrapServer).matches()) {
      throw new InvalidInputException(
          "--bootstrap-server " + Suggestions.quote(bootstrapServer) + " is not HOST:PORT");
    }
  }

  private static String counted(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }
}
