package io.zeph.cli.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.query.internal.result.CellThreshold;
import io.zeph.query.internal.result.Projection;
import io.zeph.query.internal.result.Release;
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

  private final Projection projection =
      new QueryCache().bind(new QuerySource(SQL, SCHEMA)).projection();
  private final RowDecoder decoder = new RowDecoder(projection.avroSchema().toString());

  @Test
  void avroRow_withASuppressedBucket_keepsItsNullAndItsName() {
    Release release =
        new Release(new long[] {5, 7, 3, 1, 3, 1}, 3, 1, 1, List.of(), new CellThreshold(3, 3, 99));
    byte[] avro =
        projection.encode(
            projection.released(Map.of(), new Window(0, 3_600_000), release), ValueFormat.AVRO);

    JsonNode row = decoder.decode(avro).orElseThrow();

    assertThat(row.get("sums")).hasToString("[5,null]");
    assertThat(row.get("suppressed")).hasToString("[\"sums\"]");
  }

  @Test
  void avroRow_fromBeforeRowsCouldBeSuppressed_isStillRead() {
    JsonNode row = decoder.decode(HexFormat.of().parseHex(OLD_ROW)).orElseThrow();

    assertThat(row.get("sums")).hasToString("[5,7]");
  }
}
