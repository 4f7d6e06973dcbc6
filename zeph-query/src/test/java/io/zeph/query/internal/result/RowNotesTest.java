package io.zeph.query.internal.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Queries;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowNotesTest {
  private static final String SUM = "SELECT SUM(pulse) AS s FROM Sensor" + Queries.HOURLY;
  private static final RowNotes NOTES = new RowNotes(7, 86_400_000L, 2);
  private static final List<Map<String, Object>> ONE = List.of(Map.of("pulse", 70, "worn", true));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          EMIT FINAL                                  | 172800000 | false
          WITH (LATE_PERIOD = '0s')                   | 0         | false
          WITH (LATE_PERIOD = 0)                      | 0         | false
          EMIT CHANGES WITH (LATE_PERIOD = '90 min')  | 5400000   | true
          """)
  void clauses_giveTheLatePeriodAndRevisions(String clause, long millis, boolean changes) {
    BoundQuery query = Queries.bind(SUM + " " + clause);

    assertThat(query.lateMillis()).isEqualTo(millis);
    assertThat(query.emitChanges()).isEqualTo(changes);
  }

  @Test
  void singleReadings_haveNoNotes() {
    BoundQuery query =
        Queries.bind("SELECT pulse AS revision FROM Sensor EMIT CHANGES" + Queries.HOURLY);

    assertThat(query.emitChanges()).isFalse();
    assertThat(query.projection().fields()).doesNotContain("expected", "retry_until");
  }

  @Test
  void annotated_addsTheNotesThatApply() {
    BoundQuery query = Queries.bind(SUM);
    Projection changes = Queries.bind(SUM + " EMIT CHANGES").projection();
    Row sealed = changes.sealed(Map.of(), Queries.FIRST_HOUR, 5, "x");

    assertThat(
            query.projection().annotated(Queries.row(query, ONE), new RowNotes(7, null, 2)).json())
        .endsWith("\"status\":\"released\",\"contributors\":1,\"expected\":7,\"s\":70}");
    assertThat(changes.annotated(withheld(changes), NOTES).json())
        .endsWith(
            """
            "status":"withheld","revision":2,"expected":7,"reason":"why",\
            "retry_until":"1970-01-02T00:00:00Z"}\
            """);
    assertThat(changes.annotated(sealed, new RowNotes(null, null, 0)).json())
        .endsWith("\"status\":\"sealed\",\"revision\":0,\"contributors\":5,\"sealed\":\"x\"}");
  }

  @Test
  void selectedItem_keepsANotesName_exceptRevisionUnderEmitChanges() {
    String sql =
        "SELECT SUM(pulse) expected, COUNT(pulse) Retry_Until, AVG(pulse) revision FROM Sensor"
            + Queries.HOURLY;
    BoundQuery query = Queries.bind(sql);
    Projection projection = query.projection();
    Row row = Queries.row(query, ONE);

    assertThat(projection.annotated(row, NOTES).json()).isEqualTo(row.json());
    assertThat(projection.annotated(withheld(projection), NOTES)).isEqualTo(withheld(projection));
    assertThat(projection.fieldsWithout(Note.values())).isEqualTo(projection.fields());
    assertThatThrownBy(() -> Queries.bind(sql + " EMIT CHANGES"))
        .hasMessageContaining("rows already have a field 'revision'");
  }

  @Test
  void avroQuery_hasTheNotesOnceStored_unlessRelease010StoredIt() throws IOException {
    String sql = SUM + " WITH (VALUE_FORMAT = 'AVRO')";
    BoundQuery launched = Queries.bind(sql);
    BoundQuery stored = Binder.bindStored(launched.sql(), Queries.SENSOR);
    Projection projection = stored.projection();

    GenericRecord read =
        new BinaryMessageDecoder<GenericRecord>(
                new GenericData(), launched.projection().avroSchema())
            .decode(
                projection.encode(
                    projection.annotated(withheld(projection), NOTES), ValueFormat.AVRO));

    assertThat(stored).isEqualTo(launched);
    assertThat(read.get("expected")).isEqualTo(7L);
    assertThat(read.get("retry_until")).isEqualTo(86_400_000L);
    assertThat(Binder.bindStored(sql, Queries.SENSOR).projection().fields())
        .containsExactly("window_start", "window_end", "status", "contributors", "reason", "s");
  }

  private static Row withheld(Projection projection) {
    return projection.withheld(Map.of(), Queries.FIRST_HOUR, "why");
  }
}
