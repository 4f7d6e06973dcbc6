package io.zeph.query.internal.sql;

import io.zeph.query.internal.result.Release;
import io.zeph.query.internal.result.Row;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Schemas to query, and the way from readings to a row without any encryption between. */
public final class Queries {
  public static final String HOURLY = " WINDOW TUMBLING (SIZE 1 HOUR)";
  public static final Window FIRST_HOUR = new Window(0, 3_600_000);

  public static final Schema SENSOR =
      schema(
          """
          name: Sensor
          tick: 30m
          maxEventsPerTick: 2
          metadataAttributes:
            - {name: region, type: string}
            - {name: age, type: [integer, optional]}
            - {name: plan, type: [enum, optional], symbols: [basic, pro]}
          streamAttributes:
            - name: pulse
              type: integer
              min: 0
              max: 200
              aggregations: [var, hist]
              buckets: {width: 50}
              by: [mood]
              where: [calm]
              pairedWith: [skin-temp]
            - {name: skin-temp, type: decimal, scale: 1, min: -5, max: 45, optional: true}
            - name: mood
              type: enum
              symbols: [sad, fine, glad]
              optional: true
              aggregations: [hist]
            - {name: worn, type: boolean, aggregations: [hist]}
          predicates:
            - {name: calm, attribute: pulse, below: 80}
          """);

  private Queries() {}

  public static Schema schema(String yaml) {
    return SchemaParser.parse(
        "schema.yaml", yaml + "streamPolicyOptions:\n  - {name: open, option: public}\n");
  }

  public static BoundQuery bind(String sql) {
    return bind(sql, SENSOR);
  }

  public static BoundQuery bind(String sql, Schema schema) {
    return Binder.bind(Sql.parseQuery("q.sql", sql), List.of(schema));
  }

  public static BoundQuery hourly(String selectList) {
    return bind("SELECT " + selectList + " FROM Sensor" + HOURLY);
  }

  /** The words that the query's output map opens for these readings. */
  public static long[] opened(BoundQuery query, List<? extends Map<String, ?>> readings) {
    return opened(query.outputMap(), totals(query, readings));
  }

  public static long[] opened(OutputMap map, Map<Column, long[]> totals) {
    long[] output = new long[map.disclosure().outputWidth()];
    map.addRows(
        map.columns().stream().map(totals::get).flatMapToLong(LongStream::of).toArray(), output);
    return output;
  }

  /** The elements of each column of the query's schema. */
  public static Map<Column, long[]> totals(
      BoundQuery query, List<? extends Map<String, ?>> readings) {
    ReadingEncoder encoder = new ReadingEncoder(query.schema());
    EncodedReading encoded = encoder.newReading();
    long[] vector = new long[encoder.width()];
    for (Map<String, ?> reading : readings) {
      encoder.fill(reading, encoded);
      encoder.add(encoded, vector);
    }
    Map<Column, long[]> byColumn = new HashMap<>();
    int offset = 0;
    for (Column column : query.schema().columns()) {
      byColumn.put(column, Arrays.copyOfRange(vector, offset, offset + column.width()));
      offset += column.width();
    }
    return byColumn;
  }

  public static Row row(BoundQuery query, List<? extends Map<String, ?>> readings) {
    Release release = new Release(opened(query, readings), readings.size(), 1, 1, List.of());
    return query.projection().released(Map.of(), FIRST_HOUR, release);
  }
}
