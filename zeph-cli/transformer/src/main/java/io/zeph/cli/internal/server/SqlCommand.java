package io.zeph.cli.internal.server;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.http.DefaultPorts;
import io.zeph.cli.internal.http.EndpointOptions;
import io.zeph.cli.internal.http.FormatOption;
import io.zeph.cli.internal.http.SchemaBody;
import io.zeph.cli.internal.server.ServerBodies.AnswerBody;
import io.zeph.cli.internal.server.ServerBodies.SqlBody;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.shared.internal.text.TextFiles;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code zeph sql}. */
@Command(
    name = "sql",
    description = "Run statements on a server, register a schema, or read a query's rows.")
public final class SqlCommand implements Runnable {
  private final Terminal terminal;

  static final class Task {
    @Parameters(paramLabel = "STATEMENTS", description = "SQL, such as 'SHOW QUERIES;'.")
    @Nullable String statements;

    @Option(names = "--file", paramLabel = "FILE", description = "Run the statements in a file.")
    @Nullable Path file;

    @Option(
        names = "--register",
        paramLabel = "SCHEMA",
        description = "Register the schema in a YAML file.")
    @Nullable Path schema;

    @Option(names = "--results", paramLabel = "QUERY", description = "Print a query's last rows.")
    @Nullable String results;

    @Option(
        names = "--avro-schema",
        paramLabel = "QUERY",
        description = "Print the Avro schema of a query's rows.")
    @Nullable String avroSchema;
  }

  @ArgGroup(multiplicity = "1")
  Task task = new Task();

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The most rows for --results. Default: 100.")
  int limit = ServerRoutes.DEFAULT_ROWS;

  @Option(
      names = "--launch",
      paramLabel = "ID",
      description =
          "For --results and --avro-schema: an earlier query of that name, as SHOW QUERIES lists"
              + " it. Default: the latest.")
  @Nullable Long launch;

  @Option(
      names = "--flat",
      description = "For --results: a column for each bucket, and for each bound of an interval.")
  boolean flat;

  @Option(
      names = "--latest",
      description = "For --results: only the latest row of each window and group.")
  boolean latest;

  @Mixin FormatOption listing = new FormatOption();
  @Mixin EndpointOptions endpoint = new EndpointOptions();

  public SqlCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    ApiClient server = endpoint.connect(terminal, DefaultPorts.SERVER);
    if (task.statements != null) {
      execute(server, "sql", task.statements);
    } else if (task.file != null) {
      execute(server, task.file.toString(), TextFiles.read(task.file));
    } else if (task.schema != null) {
      print(server.send("POST", ServerRoutes.SCHEMAS, SchemaBody.read(task.schema)));
    } else if (task.results != null) {
      listing.print(terminal, server.get(pathOf(ServerRoutes.RESULTS, task.results)));
    } else if (task.avroSchema != null) {
      terminal
          .out()
          .println(server.get(pathOf(ServerRoutes.AVRO_SCHEMA, task.avroSchema)).toPrettyString());
    }
  }

  private String pathOf(String route, String query) {
    return ApiClient.path(route, query)
        + "?limit="
        + limit
        + (launch == null ? "" : "&launch=" + launch)
        + (flat ? "&flat=true" : "")
        + (latest ? "&latest=true" : "");
  }

  private void execute(ApiClient server, String source, String sql) {
    server.send("POST", ServerRoutes.STATEMENTS, new SqlBody(source, sql)).forEach(this::print);
  }

  private void print(JsonNode json) {
    AnswerBody answer = ApiJson.MAPPER.convertValue(json, AnswerBody.class);
    if (!answer.message().isEmpty()) {
      terminal.progress().note(answer.message());
    }
    if (!answer.columns().isEmpty()) {
      listing.print(terminal, ApiJson.MAPPER.valueToTree(answer.byHeading()), answer.columns());
    }
  }
}
