package io.zeph.cli.internal.server;

import static io.zeph.cli.internal.http.ApiRole.ADMIN;
import static io.zeph.cli.internal.http.ApiRole.LAUNCH;
import static io.zeph.cli.internal.http.ApiRole.READ;

import io.zeph.cli.internal.http.Access;
import io.zeph.cli.internal.http.Call;
import io.zeph.cli.internal.http.Route;
import io.zeph.cli.internal.http.SchemaBody;
import io.zeph.cli.internal.http.SchemaOutline;
import io.zeph.cli.internal.server.ServerBodies.AnswerBody;
import io.zeph.cli.internal.server.ServerBodies.ChoicesBody;
import io.zeph.cli.internal.server.ServerBodies.DraftBody;
import io.zeph.cli.internal.server.ServerBodies.ListedSchema;
import io.zeph.cli.internal.server.ServerBodies.PopulationBody;
import io.zeph.cli.internal.server.ServerBodies.QueryBody;
import io.zeph.cli.internal.server.ServerBodies.SqlBody;
import io.zeph.query.internal.sql.Sql;
import io.zeph.server.Analyst;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The server's API. {@code server.openapi.yaml} describes it. */
final class ServerRoutes {
  static final String SCHEMAS = "/v1/schemas";
  static final String STATEMENTS = "/v1/statements";
  static final String STATUS = "/v1/status";
  static final String QUERIES = "/v1/queries";
  static final String AVRO_SCHEMA = QUERIES + "/{query}/avro-schema";
  static final String RESULTS = QUERIES + "/{query}/results";
  static final int DEFAULT_ROWS = 100;
  static final int MAX_ROWS = 10_000;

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
        Route.get(SCHEMAS + "/{schema}/choices", Access.to(READ), this::choices),
        Route.get(SCHEMAS + "/{schema}/drafts/{attribute}", Access.to(READ), this::draft),
        Route.get(QUERIES + "/{query}", Access.to(READ), this::query),
        Route.get(QUERIES + "/{query}/populations", Access.to(READ), this::populations),
        Route.get(STATUS, Access.to(READ), call -> call.reply(status.get())));
  }

  private void register(Call call) {
    SchemaBody body = call.body(SchemaBody.class);
    call.reply(AnswerBody.of(analyst.registerSchema(body.sourceOrDefault(), body.yaml())));
  }

  private void execute(Call call) {
    SqlBody body = call.body(SqlBody.class);
    String source = body.sourceOrDefault();
    if (Sql.changesQueries(source, body.sql())) {
      call.caller().require(LAUNCH);
    }
    call.reply(analyst.execute(source, body.sql()).stream().map(AnswerBody::of).toList());
  }

  private void explain(Call call) {
    SqlBody body = call.body(SqlBody.class);
    call.reply(AnswerBody.of(analyst.explain(body.sourceOrDefault(), body.sql())));
  }

  private void schema(Call call) {
    String yaml = analyst.schema(call.path("schema")).orElseThrow(() -> call.notFound("schema"));
    call.reply(SchemaOutline.of(yaml));
  }

  private void choices(Call call) {
    call.reply(
        analyst.choices(call.path("schema")).orElseThrow(() -> call.notFound("schema")).stream()
            .map(ChoicesBody::of)
            .toList());
  }

  private void draft(Call call) {
    String schema = call.path("schema");
    call.reply(
        analyst
            .draft(schema, call.path("attribute"))
            .map(DraftBody::new)
            .orElseThrow(
                () -> call.notFound(analyst.schema(schema).isEmpty() ? "schema" : "attribute")));
  }

  private void query(Call call) {
    ChosenLaunch chosen = ChosenLaunch.of(call, analyst);
    call.reply(QueryBody.of(chosen.query(), chosen.id()));
  }

  private void populations(Call call) {
    call.reply(
        analyst.populations(call.path("query")).orElseThrow(() -> call.notFound("query")).stream()
            .map(PopulationBody::of)
            .toList());
  }

  private String avroSchema(Call call) {
    return ChosenLaunch.of(call, analyst).avroSchema();
  }

  private List<ListedSchema> schemas() {
    return analyst.execute("sql", "SHOW STREAMS;").get(0).rows().stream()
        .map(ListedSchema::of)
        .toList();
  }

  private List<Map<String, String>> queries() {
    List<Map<String, String>> rows =
        AnswerBody.of(analyst.execute("sql", "SHOW QUERIES;").get(0)).byHeading();
    rows.forEach(row -> row.remove("until", ""));
    return rows;
  }
}
