package io.zeph.cli.internal.server;

import static io.zeph.cli.internal.http.ApiRole.ADMIN;
import static io.zeph.cli.internal.http.ApiRole.LAUNCH;
import static io.zeph.cli.internal.http.ApiRole.READ;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.zeph.cli.internal.http.Access;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.http.Call;
import io.zeph.cli.internal.http.Route;
import io.zeph.cli.internal.http.SchemaBody;
import io.zeph.cli.internal.http.SchemaOutline;
import io.zeph.query.internal.sql.Sql;
import io.zeph.server.Analyst;
import io.zeph.server.Answer;
import io.zeph.server.QueryOutline;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The server's API. {@code server.openapi.yaml} describes it. */
final class ServerRoutes {
  static final String SCHEMAS = "/v1/schemas";
  static final String STATEMENTS = "/v1/statements";
  static final String QUERIES = "/v1/queries";
  static final String AVRO_SCHEMA = QUERIES + "/{query}/avro-schema";
  static final String RESULTS = QUERIES + "/{query}/results";
  static final int DEFAULT_ROWS = 100;
  static final int MAX_ROWS = 10_000;

  /** {@code source} is what errors call the text. */
  record SqlBody(@Nullable String source, String sql) {
    SqlBody {
      ApiJson.require("sql", sql);
    }

    String sourceOrDefault() {
      return Objects.requireNonNullElse(source, "sql");
    }
  }

  record LaunchedQuery(@JsonUnwrapped QueryOutline query, String launch) {}

  record ListedSchema(String name, int version, String tick, int streams) {}

  private final Analyst analyst;
  private final Supplier<ServerStatus> status;

  ServerRoutes(Analyst analyst, Supplier<ServerStatus> status) {
    this.analyst = analyst;
    this.status = status;
  }

  List<Route> routes() {
    return List.of(
        Route.get(SCHEMAS, Access.to(READ), call -> call.reply(schemas())),
        Route.post(SCHEMAS, Access.to(ADMIN), this::register),
        Route.post(STATEMENTS, Access.to(READ, LAUNCH), this::execute),
        Route.post("/v1/explanations", Access.to(READ, LAUNCH), this::explain),
        Route.get(QUERIES, Access.to(READ), call -> call.reply(queries())),
        Route.get(
            AVRO_SCHEMA,
            Access.to(READ),
            call -> call.replyText("application/json", avroSchema(call))),
        Route.get(SCHEMAS + "/{schema}", Access.to(READ), this::schema),
        Route.get(QUERIES + "/{query}", Access.to(READ), this::query),
        Route.get(QUERIES + "/{query}/populations", Access.to(READ), this::populations),
        Route.get("/v1/status", Access.to(READ), call -> call.reply(status.get())));
  }

  private void register(Call call) {
    SchemaBody body = call.body(SchemaBody.class);
    call.reply(analyst.registerSchema(body.sourceOrDefault(), body.yaml()));
  }

  private void execute(Call call) {
    SqlBody body = call.body(SqlBody.class);
    String source = body.sourceOrDefault();
    if (Sql.changesQueries(source, body.sql())) {
      call.caller().require(LAUNCH);
    }
    call.reply(analyst.execute(source, body.sql()));
  }

  private void explain(Call call) {
    SqlBody body = call.body(SqlBody.class);
    call.reply(analyst.explain(body.sourceOrDefault(), body.sql()));
  }

  private void schema(Call call) {
    String yaml = analyst.schema(call.path("schema")).orElseThrow(() -> call.notFound("schema"));
    call.reply(SchemaOutline.of(yaml));
  }

  private void query(Call call) {
    ChosenLaunch chosen = ChosenLaunch.of(call, analyst);
    call.reply(new LaunchedQuery(chosen.query(), chosen.id()));
  }

  private void populations(Call call) {
    call.reply(analyst.populations(call.path("query")).orElseThrow(() -> call.notFound("query")));
  }

  private String avroSchema(Call call) {
    return ChosenLaunch.of(call, analyst).avroSchema();
  }

  private List<ListedSchema> schemas() {
    return analyst.execute("sql", "SHOW STREAMS;").get(0).rows().stream()
        .map(
            row ->
                new ListedSchema(
                    row.get(0),
                    Integer.parseInt(row.get(1)),
                    row.get(2),
                    Integer.parseInt(row.get(3))))
        .toList();
  }

  private List<Map<String, String>> queries() {
    List<Map<String, String>> rows = named(analyst.execute("sql", "SHOW QUERIES;").get(0));
    rows.forEach(row -> row.remove("until", ""));
    return rows;
  }

  /** A table's rows, with each cell under its heading. */
  static List<Map<String, String>> named(Answer table) {
    List<Map<String, String>> rows = new ArrayList<>();
    for (List<String> cells : table.rows()) {
      Map<String, String> row = new LinkedHashMap<>();
      table.columns().forEach(column -> row.put(column, cells.get(row.size())));
      rows.add(row);
    }
    return rows;
  }
}
