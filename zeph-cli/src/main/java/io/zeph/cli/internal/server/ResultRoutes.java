package io.zeph.cli.internal.server;

import static io.zeph.cli.internal.http.ApiRole.READ;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.http.Access;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.http.Call;
import io.zeph.cli.internal.http.Route;
import io.zeph.cli.internal.output.OutputFormat;
import io.zeph.cli.internal.output.RowPrinter;
import io.zeph.server.Analyst;
import io.zeph.server.QueryOutline;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** The routes that read a query's rows. */
final class ResultRoutes {
  private record Range(int limit, Cursor after) {
    static Range of(Call call) {
      return new Range(
          call.count("limit", ServerRoutes.DEFAULT_ROWS, ServerRoutes.MAX_ROWS),
          call.query("after").map(Cursor::parse).orElse(Cursor.START));
    }
  }

  private final Analyst analyst;
  private final RecentResults results;

  ResultRoutes(Analyst analyst, RecentResults results) {
    this.analyst = analyst;
    this.results = results;
  }

  List<Route> routes() {
    return List.of(
        Route.get(ServerRoutes.RESULTS, Access.to(READ), this::asJson),
        Route.get(ServerRoutes.RESULTS + ".csv", Access.to(READ), this::asCsv));
  }

  private void asJson(Call call) {
    Range range = Range.of(call);
    call.reply(rows(call, query(call), range));
  }

  private void asCsv(Call call) {
    Range range = Range.of(call);
    QueryOutline query = query(call);
    StringWriter csv = new StringWriter();
    List<String> fields = query.fields().stream().map(QueryOutline.Field::name).toList();
    try (RowPrinter printer = RowPrinter.create(OutputFormat.CSV, fields, new PrintWriter(csv))) {
      rows(call, query, range)
          .forEach(row -> printer.print(ApiJson.write(row).getBytes(StandardCharsets.UTF_8)));
    }
    call.replyText("text/csv; charset=utf-8", csv.toString());
  }

  private QueryOutline query(Call call) {
    return analyst.outline(call.path("query")).orElseThrow(() -> call.notFound("query"));
  }

  private List<JsonNode> rows(Call call, QueryOutline query, Range range) {
    RecentResults.Page page =
        results.read(
            query.topic(),
            query.name(),
            new RowDecoder(analyst.avroSchema(query.name()).orElseThrow()),
            range.limit(),
            range.after());
    call.header("Zeph-Cursor", page.end().toString());
    return page.rows();
  }
}
