package io.zeph.query.internal.result;

import io.zeph.query.internal.sql.Queries;
import io.zeph.shared.internal.schema.Schema;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** A seeded schema with numbers x and y and an enum e, and readings that fit it. */
final class RandomData {
  static final List<String> SYMBOLS = List.of("a", "b", "c", "d");

  /** A number whose values are the steps 0 to {@code buckets * width}, counted from {@code min}. */
  record Scale(int decimals, int min, int width, int buckets) {
    BigDecimal step(int step) {
      return BigDecimal.valueOf((long) min + step, decimals);
    }

    BigDecimal edge(int border) {
      return step(border * width);
    }

    BigDecimal draw(Random random) {
      boolean onEdge = random.nextInt(4) == 0;
      return onEdge ? edge(random.nextInt(buckets + 1)) : step(random.nextInt(buckets * width + 1));
    }

    String yaml() {
      return "%s, min: %s, max: %s, optional: true, aggregations: [var, hist], buckets: {width: %s}"
          .formatted(
              decimals == 0 ? "type: integer" : "type: decimal, scale: " + decimals,
              edge(0).toPlainString(),
              edge(buckets).toPlainString(),
              BigDecimal.valueOf(width, decimals).toPlainString());
    }
  }

  final Scale x;
  final Scale y;
  final BigDecimal threshold;
  final Schema schema;
  final List<Map<String, Object>> readings = new ArrayList<>();

  RandomData(long seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    x = scale(random);
    y = scale(random);
    threshold = y.draw(random);
    schema =
        Queries.schema(
            """
            name: Data
            tick: 1h
            streamAttributes:
              - {name: x, %s, by: [y, e], where: [high], pairedWith: [y]}
              - {name: y, %s}
              - {name: e, type: enum, symbols: %s, optional: true, aggregations: [hist]}
              - {name: flag, type: boolean, aggregations: [hist]}
            predicates:
              - {name: high, attribute: y, atLeast: %s}
            """
                .formatted(x.yaml(), y.yaml(), SYMBOLS, threshold.toPlainString()));
    for (int left = random.nextInt(random.nextBoolean() ? 5 : 80); left > 0; left--) {
      Map<String, Object> reading = new TreeMap<>();
      reading.put("x", x.draw(random));
      reading.put("y", y.draw(random));
      reading.put("e", SYMBOLS.get(random.nextInt(SYMBOLS.size())));
      reading.keySet().removeIf(missing -> random.nextInt(6) == 0);
      reading.put("flag", random.nextBoolean());
      readings.add(reading);
    }
  }

  private static Scale scale(Random random) {
    return new Scale(
        random.nextInt(4),
        random.nextInt(2000) - 1000,
        1 + random.nextInt(200),
        2 + random.nextInt(9));
  }
}
