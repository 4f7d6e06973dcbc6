package io.zeph.cli.internal.server;

import static io.zeph.cli.internal.http.ApiRole.READ;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.http.Access;
import io.zeph.cli.internal.http.ApiException;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.http.Call;
import io.zeph.cli.internal.http.ErrorCode;
import io.zeph.cli.internal.http.Route;
import io.zeph.cli.internal.output.OutputFormat;
import io.zeph.cli.internal.output.RowPrinter;
import io.zeph.server.Analyst;
import io.zeph.server.QueryOutline;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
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
    call.reply(read(call, flag(call, "latest", false)).rows());
  }

  /** People add up a column of a spreadsheet, so by default no window is in it twice. */
  private void asCsv(Call call) {
    ResultTable table = read(call, flag(call, "latest", true));
    StringWriter csv = new StringWriter();
    try (RowPrinter printer =
        RowPrinter.create(OutputFormat.CSV, table.fields(), new PrintWriter(csv))) {
      table
          .rows()
          .forEach(row -> printer.print(ApiJson.write(row).getBytes(StandardCharsets.UTF_8)));
    }
    call.replyText("text/csv; charset=utf-8", csv.toString());
  }

  private ResultTable read(Call call, boolean latest) {
    boolean flat = flag(call, "flat", false);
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
            : columnsOf(query);
    ResultTable table =
        new ResultTable(fields.toList(), latest && !forgotten ? LatestRows.of(query, rows) : rows);
    if (!flat) {
      return table;
    }
    return forgotten
        ? table.flat(Map.of(), Set.of())
        : table.flat(bucketsOf(query), decoder.fieldsWithIntervals());
  }

  /** Notes go last, which leaves the other columns where 0.1.0 had them. */
  private static Stream<String> columnsOf(QueryOutline query) {
    return query.fields().stream()
        .sorted(Comparator.comparing(LatestRows::isNote))
        .map(QueryOutline.Field::name);
  }

  private static boolean flag(Call call, String name, boolean unstated) {
    return switch (call.query(name).orElse(Boolean.toString(unstated))) {
      case "true" -> true;
      case "false" -> false;
      default ->
          throw new ApiException(ErrorCode.MALFORMED_REQUEST, name + " must be true or false");
    };
  }

  private static Map<String, List<String>> bucketsOf(QueryOutline query) {
    return query.fields().stream()
        .filter(field -> !field.buckets().isEmpty())
        .collect(Collectors.toMap(QueryOutline.Field::name, QueryOutline.Field::buckets));
  }
}
