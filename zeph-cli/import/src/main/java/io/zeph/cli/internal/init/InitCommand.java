package io.zeph.cli.internal.init;

import static io.zeph.cli.internal.input.InputReport.counted;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.zeph.cli.internal.input.InputOptions;
import io.zeph.cli.internal.input.OwnerSource;
import io.zeph.cli.internal.input.ReadingsFile;
import io.zeph.cli.internal.input.SortedReadings;
import io.zeph.cli.internal.input.table.InputFile;
import io.zeph.cli.internal.terminal.Cleanup;
import io.zeph.cli.internal.terminal.Progress;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.SchemaParser;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code zeph init}. */
@Command(
    name = "init",
    description = {
      "Draft a schema, a policy and a query from a file of readings.",
      "Writes schema.yaml, policy.yaml and query.sql, and prints the replay command that runs them."
          + " It never overwrites a file."
    })
public final class InitCommand implements Runnable {
  private final Terminal terminal;

  @Option(
      names = "--input",
      required = true,
      paramLabel = "FILE",
      description = "The readings, as CSV with a header or as JSON lines.")
  private Path input = Path.of("");

  @Option(
      names = "--output-dir",
      paramLabel = "DIR",
      description = "Where the files go. Default: the current folder.")
  private Path folder = Path.of("");

  @Option(
      names = "--id-column",
      paramLabel = "NAME",
      description = "The column that names each row's owner. Default: found by name and content.")
  private @Nullable String idColumn;

  @Option(
      names = "--metadata",
      paramLabel = "FILE",
      description = "Public facts about the owners, with the same id column.")
  private @Nullable Path metadata;

  @Mixin private InputOptions given = new InputOptions();

  public InitCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    Path schema = folder.resolve("schema.yaml");
    Path policy = folder.resolve("policy.yaml");
    Path query = folder.resolve("query.sql");
    NewFiles.requireAbsent(List.of(schema, policy, query));
    InputFile file = open(input);
    Progress progress = terminal.progress();
    ZoneId zone = given.times().zone();

    progress.step("Looking at the columns");
    ColumnSurvey survey = new ColumnSurvey(file, idColumn, given);
    Draft rough =
        survey.draft(
            AttributeNames.ofSchema(file.stem()),
            metadata == null ? null : open(metadata),
            Terms.loosest(zone));
    InputOptions options = completed(survey, rough);
    OwnerSource owners = new OwnerSource(survey.id().orElse(null), metadata, Map.of());
    progress.note(findings(survey));
    Draft.describe(rough.leftOut()).forEach(each -> progress.note(each + "."));

    try (Cleanup cleanup = new Cleanup()) {
      progress.step("Checking rows");
      SortedReadings readings = sorted(reader(file, owners, options, rough, cleanup), rough);
      Cadence cadence = new Cadence(readings.owners().size(), zone);
      readings.forEach((owner, time, reading) -> cadence.add(owner, time));
      Draft draft = rough.with(cadence.terms());
      // Once more as replay will, since the tick and the window bear on how times are read.
      ReadingsFile checked = reader(file, owners, options, draft, cleanup);
      sorted(checked, draft);
      checked.report().warnings().forEach(terminal::warn);
      NewFiles.write(
          folder, Map.of(schema, draft.schema(), policy, draft.policy(), query, draft.query()));
      progress.note(
          "Wrote %s, %s and %s for %s of %s."
              .formatted(
                  schema,
                  policy,
                  query,
                  counted(readings.count(), "reading"),
                  counted(readings.owners().size(), "owner")));
    }
    progress.note(
        "A schema is public, and so are the bounds, symbols and metadata taken from your data."
            + " Bounds are rounded well outwards. Read the comments, then run:");
    terminal.out().println(replayCommand(List.of(schema, policy, query), owners, options));
  }

  private InputFile open(Path path) {
    InputFile file = InputFile.of(path, given.encoding());
    if (file.isPipe()) {
      throw new InvalidInputException(
          path + ": replay must read this again, so save it to a file first");
    }
    return file;
  }

  /** The user's options, and those that the draft needs besides. */
  private InputOptions completed(ColumnSurvey survey, Draft draft) {
    List<String> arguments = new ArrayList<>();
    if (given.timeColumns().isEmpty()) {
      survey.times().forEach(column -> arguments.add("--time-column=" + column));
    }
    for (ProposedAttribute each : draft.attributes()) {
      if (!each.name().equals(each.header()) && !given.renamedColumns().containsKey(each.name())) {
        arguments.add("--column=" + each.name() + "=" + each.header());
      }
    }
    arguments.addAll(given.arguments());
    return InputOptions.parse(arguments.toArray(String[]::new));
  }

  private String findings(ColumnSurvey survey) {
    boolean ends = TimeColumns.isEnd(survey.times().get(0)) && given.times().marks() == null;
    return "Times come from %s%s. %s (--time-column and --id-column choose others)."
        .formatted(
            survey.times().stream().map(Quoting::comment).collect(joining(" and ")),
            ends ? "; if they end their intervals, pass --time-marks end" : "",
            survey
                .id()
                .map(id -> "Owners come from " + Quoting.comment(id))
                .orElse("No column names owners, so the file is one stream"));
  }

  private static ReadingsFile reader(
      InputFile file, OwnerSource owners, InputOptions options, Draft draft, Cleanup cleanup) {
    return new ReadingsFile(
        file,
        owners,
        options,
        SchemaParser.parse("the drafted schema", draft.schema()),
        draft.queried().stream().map(ProposedAttribute::name).collect(toSet()),
        cleanup.tempDirectory("zeph-init-"));
  }

  private SortedReadings sorted(ReadingsFile file, Draft draft) {
    return file.sort(draft.terms().windows(), line -> terminal.progress().update(line, 0));
  }

  private String replayCommand(List<Path> drafts, OwnerSource owners, InputOptions options) {
    List<String> words = new ArrayList<>(List.of("zeph", "replay"));
    words.addAll(
        List.of(
            "--schema",
            drafts.get(0).toString(),
            "--policy",
            drafts.get(1).toString(),
            "--query",
            drafts.get(2).toString(),
            "--input",
            input.toString()));
    if (metadata != null) {
      words.addAll(List.of("--metadata", metadata.toString()));
    }
    if (owners.idColumn() != null) {
      words.addAll(List.of("--id-column", owners.idColumn()));
    }
    words.addAll(options.arguments());
    return words.stream().map(Quoting::shell).collect(joining(" "));
  }
}
