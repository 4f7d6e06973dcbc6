package io.zeph.cli.internal.history;

import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.output.OutputFormat;
import io.zeph.cli.internal.output.RowPrinter;
import io.zeph.cli.internal.terminal.Cleanup;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.query.internal.sql.Sql;
import io.zeph.query.internal.sql.Statement;
import io.zeph.reader.Grant;
import io.zeph.reader.HistoryResult;
import io.zeph.reader.HistoryRow;
import io.zeph.reader.internal.HeldGrant;
import io.zeph.reader.internal.StreamReader;
import io.zeph.reader.internal.query.QueryRun;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.history.GrantRef;
import io.zeph.shared.internal.text.Suggestions;
import io.zeph.shared.internal.text.TextFiles;
import io.zeph.shared.internal.text.Times;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code zeph history}. */
@Command(
    name = "history",
    description = {
      "Query the past of your own streams, or of streams that were granted to you.",
      "The server adds ciphertexts, and this command verifies and decrypts the sums."
    })
public final class HistoryCommand implements Runnable {
  private final Terminal terminal;
  private final ReplayFolders folders;

  @Option(
      names = "--stream",
      paramLabel = "ID",
      description = "The stream to read. Repeat it for more.")
  private List<String> streams = new ArrayList<>();

  @Option(
      names = "--view",
      paramLabel = "NAME",
      description = "With --key: the streams of this grant.")
  private @Nullable String view;

  @Option(
      names = "--from",
      paramLabel = "TIME",
      description = "Such as 2013-11-05 or 2013-11-05T18:00:00Z. UTC, unless it has an offset.")
  private @Nullable String from;

  @Option(names = "--until", paramLabel = "TIME", description = "Exclusive.")
  private @Nullable String until;

  @Option(
      names = "--query",
      paramLabel = "FILE",
      description = "One SELECT: statistics with a WINDOW clause, or single readings.")
  private @Nullable Path query;

  @Option(
      names = "--partial",
      description = "Give a window with missing time the values of the rest.")
  private boolean partial;

  @Option(
      names = "--trend",
      description = "Print a least-squares line through each field, and not the rows.")
  private boolean trend;

  @Option(
      names = "--list",
      description = "With --key: list what was granted to it, and read nothing.")
  private boolean list;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (the default), jsonl or csv.")
  private OutputFormat format = OutputFormat.TABLE;

  @Mixin private final ReaderOptions connection = new ReaderOptions();

  public HistoryCommand(Terminal terminal, ReplayFolders folders) {
    this.terminal = terminal;
    this.folders = folders;
  }

  @Override
  public void run() {
    if ((list || view != null) && connection.key == null) {
      throw new InvalidInputException("--list and --view are for a grantee, and need --key");
    }
    try (Cleanup cleanup = new Cleanup()) {
      if (list) {
        printGrants(connection.open(terminal, folders, cleanup));
      } else {
        print(prepare(cleanup));
      }
    }
  }

  /** All that can be checked without a deployment is checked before one starts. */
  private HistoryResult prepare(Cleanup cleanup) {
    if (from == null || until == null || query == null || (streams.isEmpty() && view == null)) {
      throw new InvalidInputException(
          "this needs --stream or --view, --from, --until and --query (see zeph history --help)");
    }
    Instant first = Times.require("--from", from);
    Instant end = Times.require("--until", until);
    if (!first.isBefore(end)) {
      throw new InvalidInputException("--until must be later than --from");
    }
    Statement.Query statement = Sql.parseQuery(query.toString(), TextFiles.read(query));
    ReaderOptions.Open open = connection.open(terminal, folders, cleanup);
    List<StreamReader> opened =
        streamIds(open).stream()
            .map(id -> open.streams().apply(id, Optional.ofNullable(view)))
            .toList();
    HistoryResult result =
        new QueryRun(statement, opened, first, end, new QueryRun.Options(partial, trend));
    opened.stream()
        .filter(each -> !result.streams().contains(each.id()))
        .forEach(
            each ->
                terminal.warn(
                    Suggestions.quote(each.id()) + " does not match the query's FROM or WHERE"));
    if (connection.key != null) {
      List<String> owners =
          opened.stream().map(StreamReader::owner).distinct().map(Suggestions::quote).toList();
      terminal.progress().note("Granted by " + String.join(", ", owners) + ".");
      if (!opened.stream().allMatch(StreamReader::hasExpectedOwner)) {
        terminal.warn(
            "nothing is verified, since any owner can claim a stream: name yours once with"
                + " --owner");
      }
    }
    return result;
  }

  private List<String> streamIds(ReaderOptions.Open open) {
    if (!streams.isEmpty()) {
      return streams.stream().distinct().toList();
    }
    List<GrantRef> named =
        open.session().grantRefs("").stream().filter(each -> each.view().equals(view)).toList();
    List<HeldGrant> grants = open.session().fetch(named, this::warn);
    if (grants.isEmpty()) {
      throw new PolicyRefusedException(
          "this key has no grant of that name; --list shows what it has");
    }
    // Any owner can grant to any key under any name, and would be added into the totals.
    if (grants.stream().map(HeldGrant::owner).distinct().count() > 1) {
      throw new InvalidInputException(
          "several owners have granted a view of that name; add --owner or --stream");
    }
    return grants.stream().map(HeldGrant::stream).distinct().toList();
  }

  private void print(HistoryResult result) {
    // A refusal must come before the table's header.
    Stream<HistoryRow> rows = result.rows();
    try (RowPrinter printer = RowPrinter.create(format, result.fields(), terminal.out())) {
      rows.forEach(row -> printer.print(row.json().getBytes(StandardCharsets.UTF_8)));
    }
    if (result.hasFailedVerification()) {
      throw new ZephException("some of the server's answers failed verification");
    }
  }

  private void warn(ZephException unusable) {
    terminal.warn(String.valueOf(unusable.getMessage()));
  }

  private void printGrants(ReaderOptions.Open open) {
    List<String> fields =
        List.of("owner", "view", "stream", "attributes", "from", "until", "resolution", "raw");
    try (RowPrinter printer = RowPrinter.create(format, fields, terminal.out())) {
      for (Grant grant : open.session().grants(this::warn)) {
        printer.print(ApiJson.write(grant).getBytes(StandardCharsets.UTF_8));
      }
    }
  }
}
