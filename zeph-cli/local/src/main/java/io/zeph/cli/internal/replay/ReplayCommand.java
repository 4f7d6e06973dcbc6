package io.zeph.cli.internal.replay;

import static io.zeph.cli.internal.input.InputReport.counted;

import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.input.InputOptions;
import io.zeph.cli.internal.input.InputReport;
import io.zeph.cli.internal.input.OwnerSource;
import io.zeph.cli.internal.input.ReadingsFile;
import io.zeph.cli.internal.input.SortedReadings;
import io.zeph.cli.internal.input.table.InputFile;
import io.zeph.cli.internal.output.OutputFormat;
import io.zeph.cli.internal.terminal.Cleanup;
import io.zeph.cli.internal.terminal.Progress;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.crypto.internal.engine.Engine;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Suggestions;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code zeph replay}. */
@Command(
    name = "replay",
    description = {
      "Run queries over a file of readings, through the whole protocol.",
      "Each id becomes an owner with its own keys and producer. Only ciphertexts reach Kafka."
    })
public final class ReplayCommand implements Runnable {
  /** A larger file takes long enough to sort that the broker can start meanwhile. */
  private static final long LARGE_FILE_BYTES = 1 << 20;

  /** Each party agrees on a key with every other, so the work grows with the square of this. */
  private static final int DEFAULT_PARTIES = 200;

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
      description = "One SELECT, or one or more CREATE STREAM statements.")
  private Path query = Path.of("");

  @Option(
      names = "--input",
      required = true,
      paramLabel = "FILE",
      description = "The readings in any order, as CSV or JSON lines, perhaps packed as .gz.")
  private Path input = Path.of("");

  @Option(
      names = "--id-column",
      paramLabel = "NAME",
      description = "The column that names each row's owner. Default: the file is one stream.")
  private @Nullable String idColumn;

  @Option(
      names = "--metadata",
      paramLabel = "FILE",
      description = "The owners' metadata, in a file with the same id column.")
  private @Nullable Path metadata;

  @Mixin private InputOptions options = new InputOptions();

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
      names = "--parties",
      paramLabel = "N",
      description =
          "How many parties share the owners. Default: one each, up to " + DEFAULT_PARTIES + ".")
  private int parties = DEFAULT_PARTIES;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Keep the deployment, with all its keys, in this new folder.")
  private @Nullable Path dataDir;

  @Option(
      names = "--receipts",
      paramLabel = "FOLDER",
      description = "Save each proved row's receipt in this new folder, for zeph function verify.")
  private @Nullable Path receipts;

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
    checkOptions();
    ReplayJob job = ReplayJob.read(schema, policy, query, recipientKey);
    if (receipts != null && job.functions().isEmpty()) {
      throw new InvalidInputException("--receipts needs a query that calls a proved function");
    }
    OwnerSource owners = new OwnerSource(idColumn, metadata, job.policy().metadata());
    Progress progress = terminal.progress();
    try (Cleanup cleanup = new Cleanup()) {
      Path scratch = cleanup.tempDirectory("zeph-replay-");
      progress.step("Reading lines");
      ReadingsFile file =
          new ReadingsFile(
              InputFile.of(input, options.encoding()),
              owners,
              options,
              job.schema(),
              job.queriedAttributes(),
              scratch,
              line -> progress.update(line, 0));
      Supplier<LocalDeployment> starter = starter(job, scratch, cleanup);
      progress.step("Checking rows");
      SortedReadings readings = file.sort(job.finestWindows(), line -> progress.update(line, 0));
      InputReport report = file.report();
      Replay replay = new Replay(job, input.toString(), readings, progress);
      report.warnings().forEach(terminal::warn);
      replay.warnings().forEach(terminal::warn);
      progress.step(
          bootstrapServer == null
              ? "Starting Kafka and the transformer"
              : "Starting the transformer");
      LocalDeployment deployment = starter.get();
      if (bootstrapServer != null) {
        progress.note("The topics " + deployment.folder().name() + ".* stay on the broker.");
      }
      Replay.Outcome outcome = replay.run(deployment, format, terminal.out(), report);
      outcome.summaries().forEach(progress::note);
      if (receipts != null) {
        progress.note(
            "Saved %s in %s."
                .formatted(
                    counted(replay.saveReceipts(deployment, receipts), "receipt"), receipts));
      }
      progress.note(
          String.format(
              Locale.ROOT,
              "Replayed %s of %s in %.1f s, with %s: %s%s.",
              counted(readings.count(), "reading"),
              counted(readings.owners().size(), "owner"),
              (System.nanoTime() - started) / 1e9,
              Engine.current().description(),
              counted(outcome.rows(), "row"),
              report.invalid() == 0
                  ? ""
                  : "; skipped " + counted(report.invalid(), "invalid row")));
    }
  }

  /** A deployment that would leave something behind starts only once the input has passed. */
  private Supplier<LocalDeployment> starter(ReplayJob job, Path scratch, Cleanup cleanup) {
    Path folder = Objects.requireNonNullElse(dataDir, scratch.resolve("deployment"));
    Supplier<LocalDeployment> start =
        () ->
            cleanup.open(
                () ->
                    LocalDeployment.startReplay(
                        DeploymentFolder.create(folder, job.service(), bootstrapServer)
                            .addTrustees(job.trustees()),
                        parties));
    boolean early =
        dataDir == null && bootstrapServer == null && input.toFile().length() > LARGE_FILE_BYTES;
    return early ? CompletableFuture.supplyAsync(start)::join : start;
  }

  private void checkOptions() {
    if (parties < 1) {
      throw new InvalidInputException("--parties must be at least 1");
    }
    if (dataDir != null) {
      DeploymentFolder.requireUnused(dataDir);
    }
    if (receipts != null) {
      DeploymentFolder.requireUnused(receipts);
      if (dataDir != null
          && receipts.toAbsolutePath().normalize().equals(dataDir.toAbsolutePath().normalize())) {
        throw new InvalidInputException(
            "--receipts are for others to see, and --data-dir holds every key; name two folders");
      }
    }
    if (bootstrapServer != null && !SERVERS.matcher(bootstrapServer).matches()) {
      throw new InvalidInputException(
          "--bootstrap-server " + Suggestions.quote(bootstrapServer) + " is not HOST:PORT");
    }
  }
}
