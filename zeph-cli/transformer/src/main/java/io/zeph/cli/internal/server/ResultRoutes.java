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
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The routes that read a query's rows. */
final class ResultRoutes {
  private record Range(int limit, Cursor after) {
    static Range of(Call call) {
      return new Range(
          call.count("limit", ServerRoutes.DEFAULT_ROWS, ServerRoutes.MAX_ROWS),
          call.query("after").map(Cursor::parse).orElse(Cursor.START));
    }
  }

  private record Table(List<String> fields, List<JsonNode> rows) {}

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
    call.reply(read(call).rows());
  }

  private void asCsv(Call call) {
    Table table = read(call);
    StringWriter csv = new StringWriter();
    try (RowPrinter printer =
        RowPrinter.create(OutputFormat.CSV, table.fields(), new PrintWriter(csv))) {
      table
          .rows()
          .forEach(row -> printer.print(ApiJson.write(row).getBytes(StandardCharsets.UTF_8)));
    }
    call.replyText("text/csv; charset=utf-8", csv.toString());
  }

  private Table read(Call call) {
    Range range = Range.of(call);
    boolean forgotten = call.query("launch").filter(ChosenLaunch.FORGOTTEN::equals).isPresent();
    ChosenLaunch chosen =
        forgotten ? ChosenLaunch.oldest(call, analyst) : ChosenLaunch.of(call, analyst);
    QueryOutline query = chosen.query();
    RowDecoder decoder = new RowDecoder(chosen.avroSchema());
    LaunchRows launch = new LaunchRows(chosen, decoder);
    RecentResults.Wanted wanted =
        forgotten
            ? new RecentResults.Wanted(
                query.topic(),
                query.name(),
                launch::isForgotten,
                Instant.ofEpochMilli(chosen.launch().id()))
            : new RecentResults.Wanted(
                query.topic(), query.name(), launch::isOwn, chosen.launch().endedBy());
    RecentResults.Page page = results.read(wanted, range.limit(), range.after());
    call.header("Zeph-Cursor", page.end().toString());
    List<JsonNode> rows =
        page.rows().stream().map(decoder::decode).flatMap(Optional::stream).toList();
    Stream<String> fields =
        forgotten
            ? rows.stream().flatMap(JsonNode::propertyStream).map(Map.Entry::getKey).distinct()
            : query.fields().stream().map(QueryOutline.Field::name);
    return new Table(fields.toList(), rows);
  }
}
