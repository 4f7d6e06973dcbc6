package io.zeph.cli.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.query.internal.result.CellThreshold;
import io.zeph.query.internal.result.Projection;
import io.zeph.query.internal.result.Release;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.result.RowNotes;
import io.zeph.query.internal.result.ValueFormat;
import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.server.internal.runtime.QueryCache;
import io.zeph.shared.internal.plan.Window;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RowDecoderTest {
  private static final String SCHEMA =
      """
      name: Lamp
      tick: 1h
      streamAttributes:
        - {name: watts, type: integer, min: 0, max: 100, by: [lit]}
        - {name: lit, type: boolean}
      streamPolicyOptions: [{name: open, option: public}]
      """;
  private static final String SQL =
      "CREATE STREAM Q AS SELECT SUM(watts BY lit) AS sums FROM Lamp WINDOW TUMBLING (SIZE 1 HOUR)";

  /** The row that release 0.1.0 wrote for the words 5 and 7. */
  private static final String OLD_ROW =
      "c301abd53c10d77d078902000280bab703021072656c656173656402060002040205020700";

  private static final Window HOUR = new Window(0, 3_600_000);
  private static final Release WITH_SMALL_CELL =
      new Release(new long[] {5, 7, 3, 1, 3, 1}, 3, 1, 1, List.of(), new CellThreshold(3, 3, 99));

  @Test
  void avroRow_withASuppressedBucket_keepsItsNullAndItsName() {
    Projection projection = stored(" WITH (LATE_PERIOD = '2d')");

    JsonNode row = decode(projection, encode(projection, WITH_SMALL_CELL));

    assertThat(row.get("sums")).hasToString("[5,null]");
    assertThat(row.get("suppressed")).hasToString("[\"sums\"]");
    assertThat(row.get("expected").asInt()).isEqualTo(4);
  }

  @Test
  void queryThatRelease010Launched_stillWritesAndReadsThatReleasesBytes() {
    Projection projection = stored("");
    byte[] old = HexFormat.of().parseHex(OLD_ROW);

    assertThat(decode(projection, old).get("sums")).hasToString("[5,7]");
    assertThat(encode(projection, new Release(new long[] {5, 7}, 3, 1, 1, List.of())))
        .isEqualTo(old);
    assertThat(decode(projection, encode(projection, WITH_SMALL_CELL)).get("sums").isNull())
        .isTrue();
  }

  private static Projection stored(String more) {
    String sql = SQL + " WITH (VALUE_FORMAT = 'AVRO')" + more;
    return new QueryCache().bind(new QuerySource(sql, SCHEMA)).projection();
  }

  private static byte[] encode(Projection projection, Release release) {
    Row row = projection.released(Map.of(), HOUR, release);
    return projection.encode(projection.annotated(row, new RowNotes(4, null, 0)), ValueFormat.AVRO);
  }

  private static JsonNode decode(Projection projection, byte[] row) {
    return new RowDecoder(projection.avroSchema().toString()).decode(row).orElseThrow();
  }
}
