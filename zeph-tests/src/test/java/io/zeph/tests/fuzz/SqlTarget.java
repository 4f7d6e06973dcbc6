package io.zeph.tests.fuzz;

import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.NamedQueries;
import io.zeph.query.internal.sql.Sql;
import io.zeph.query.internal.sql.Statement;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.TextFiles;
import java.util.List;
import java.util.stream.Stream;

/** Parses a script, and binds each query to the example schemas and the queries before it. */
final class SqlTarget implements FuzzTarget {
  private final List<Schema> schemas = Examples.schemas();

  @Override
  public List<byte[]> seeds() {
    Stream<String> others =
        Stream.of(
            "SHOW STREAMS; SHOW QUERIES; DESCRIBE SmartMeter; TERMINATE `a b`;",
            "EXPLAIN SELECT STDDEV_POP(kwh), MIN(kwh), MEDIAN(kwh) FROM SmartMeter BETWEEN 20 AND"
                + " 99 WINDOW TUMBLING (SIZE 1 DAY) WHERE NOT (tariff = 'Std' OR tariff IN"
                + " ('ToU'));");
    return Stream.concat(Examples.texts(".*\\.sql").stream(), others).map(Examples::utf8).toList();
  }

  @Override
  public boolean run(byte[] input) {
    try {
      NamedQueries earlier = NamedQueries.NONE;
      for (Statement statement : Sql.parse("query", TextFiles.decode("query", input))) {
        Statement inner =
            statement instanceof Statement.Explain explain ? explain.query() : statement;
        if (inner instanceof Statement.Query query) {
          Bound bound = Binder.bind(query, schemas, earlier);
          earlier = bound.name() == null ? earlier : earlier.with(bound.name(), bound);
        }
      }
      return true;
    } catch (InvalidInputException | PolicyRefusedException e) {
      return false;
    }
  }
}
