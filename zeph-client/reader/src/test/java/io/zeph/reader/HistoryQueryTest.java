package io.zeph.reader;

import static io.zeph.reader.StoredStream.FIRST_TICK;
import static io.zeph.reader.StoredStream.hour;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HistoryQueryTest {
  private static final String SUM =
      "SELECT SUM(level) AS total FROM Meter WINDOW TUMBLING (SIZE 2 HOURS)";
  private static final String BY_TOWN =
      "SELECT town, SUM(level) AS total FROM Meter WINDOW TUMBLING (SIZE 2 HOURS) GROUP BY town";

  private final FakeTransformer server = new FakeTransformer();
  private final StoredStream a = new StoredStream("a", "Bern", 1, 2, 3, 4);
  private final StoredStream b = new StoredStream("b", "Bern", 10, 20, 30, 40);
  private final StoredStream c = new StoredStream("c", "Chur", 400, 300, 200, 100);

  @BeforeEach
  void grantFourHours() {
    Stream.of(a, b, c).forEach(stream -> server.grant("ada", stream, 0, 4));
  }

  @Test
  void rows_addStreamsUp() {
    HistoryResult result = run(HistoryQuery.parse(SUM), "a", "b");

    assertThat(result.fields())
        .containsExactly(
            "window_start", "window_end", "status", "reason", "total", "verified", "missing");
    assertThat(result.rows().map(HistoryRow::json))
        .containsExactly(
            """
            {"window_start":"2024-03-01T00:00:00Z","window_end":"2024-03-01T02:00:00Z",\
            "status":"released","total":33,"verified":true}\
            """,
            """
            {"window_start":"2024-03-01T02:00:00Z","window_end":"2024-03-01T04:00:00Z",\
            "status":"released","total":77,"verified":true}\
            """);
    assertThat(result.hasFailedVerification()).isFalse();
  }

  @Test
  void groupBy_givesARowForEachWindowAndGroup() {
    assertThat(cells(run(HistoryQuery.parse(BY_TOWN), "a", "b", "c"), "town", "total"))
        .containsExactly("Bern 33", "Chur 700", "Bern 77", "Chur 300");
  }

  @Test
  void expressions_andHaving_applyToHistory() {
    String sql = BY_TOWN.replace("SUM(level)", "WINDOWSTART, SUM(level) / 10");

    assertThat(
            cells(
                run(
                    HistoryQuery.parse(sql + " HAVING total > 5 AND town LIKE '%r%'"),
                    "a",
                    "b",
                    "c"),
                "town",
                "total"))
        .containsExactly("Chur 70.0", "Bern 7.7", "Chur 30.0");
    assertThat(
            cells(
                run(HistoryQuery.parse(sql + " WHERE town LIKE 'B%'").trend(), "a", "b", "c"),
                "field",
                "slope_per_day"))
        .containsExactly("total 52.8");
  }

  @Test
  void having_keepsWithheldWindows_andJudgesPartialOnes() {
    b.records.remove(FIRST_TICK + 3);
    HistoryQuery query = HistoryQuery.parse(SUM + " HAVING total > 50");

    assertThat(cells(run(query, "a", "b"), "status")).containsExactly("withheld");
    assertThat(run(query.partial(), "a", "b").rows()).isEmpty();
  }

  @Test
  void where_leavesStreamsOut() {
    HistoryResult result = run(HistoryQuery.parse(SUM + " WHERE town = 'Chur'"), "a", "c");

    assertThat(result.streams()).containsExactly("c");
    assertThat(cells(result, "total")).containsExactly("700", "300");
  }

  @Test
  void hole_withholdsItsWindow_unlessThePartIsAskedFor() {
    b.records.remove(FIRST_TICK + 3);
    HistoryQuery query = HistoryQuery.parse(SUM);

    assertThat(cells(run(query, "a", "b"), "status", "reason", "total"))
        .containsExactly("released null 33", "withheld hole null");
    assertThat(cells(run(query.partial(), "a", "b"), "status", "total", "missing"))
        .containsExactly(
            "released 33 null",
            "partial 37 [{stream=b, from=2024-03-01T03:00:00Z, until=2024-03-01T04:00:00Z,"
                + " reason=hole}]");
  }

  @Test
  void alteredRecord_withholdsEvenAPartialWindow() {
    b.tamper(0);
    HistoryResult result = run(HistoryQuery.parse(SUM).partial(), "a", "b");

    assertThat(cells(result, "reason", "total"))
        .containsExactly("verification_failed null", "null 77");
    assertThat(result.hasFailedVerification()).isTrue();
  }

  @Test
  void trend_givesALineForEachGroup() {
    HistoryResult result = run(HistoryQuery.parse(BY_TOWN).trend(), "a", "b", "c");

    assertThat(result.fields())
        .containsExactly("town", "field", "windows", "slope_per_day", "intercept", "r2");
    assertThat(result.rows().map(HistoryRow::json))
        .containsExactly(
            """
            {"town":"Bern","field":"total","windows":2,"slope_per_day":528.0,"intercept":11.0,"r2":1.0}\
            """,
            """
            {"town":"Chur","field":"total","windows":2,"slope_per_day":-4800.0,"intercept":900.0,"r2":1.0}\
            """);
  }

  @Test
  void trend_overAnAlteredRecord_saysSo() {
    a.tamper(0);
    HistoryResult result = run(HistoryQuery.parse(SUM).trend(), "a");

    assertThat(result.rows()).isEmpty();
    assertThat(result.hasFailedVerification()).isTrue();
  }

  @Test
  void plainAttributes_giveSingleReadings_ofTheStreamsThatAddUp() {
    a.payloads.remove(FIRST_TICK);
    HistoryResult result = run(HistoryQuery.parse("SELECT level FROM Meter"), "a", "b");

    assertThat(cells(result, "level", "reason"))
        .containsExactly("null verification_failed", "10 null", "20 null", "30 null", "40 null");
    assertThat(result.hasFailedVerification()).isTrue();
  }

  @Test
  void rows_beyondOneStreamsGrant_areRefusedBeforeAnyRead() {
    server.grant("ada", new StoredStream("d", "Bern", 1, 2, 3, 4), 0, 2);

    for (String sql : List.of(SUM, "SELECT level FROM Meter")) {
      assertThatThrownBy(run(HistoryQuery.parse(sql), "a", "d")::rows)
          .isInstanceOf(PolicyRefusedException.class);
    }
    assertThat(server.sumRequests).isZero();
  }

  @Test
  void over_refusesWhatHistoryCannotGive() {
    assertRefused(HistoryQuery.parse(SUM), "at least one stream");
    assertRefused(HistoryQuery.parse(SUM), "only once", "a", "a");
    assertRefused(HistoryQuery.parse(SUM.replace("total", "verified")), "another name", "a");
    assertRefused(HistoryQuery.parse("SELECT level FROM Meter").trend(), "over windows", "a");
  }

  private void assertRefused(HistoryQuery query, String message, String... streams) {
    assertThatThrownBy(() -> run(query, streams))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  private HistoryResult run(HistoryQuery query, String... streams) {
    HistoryReader reader = server.reader().owner("ada").build();
    return query.over(Stream.of(streams).map(reader::open).toList(), hour(0), hour(4));
  }

  private static List<String> cells(HistoryResult result, String... fields) {
    return result
        .rows()
        .map(
            row -> Stream.of(fields).map(field -> String.valueOf(row.values().get(field))).toList())
        .map(cells -> String.join(" ", cells))
        .toList();
  }
}
