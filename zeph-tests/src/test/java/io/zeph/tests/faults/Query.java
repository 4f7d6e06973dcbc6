package io.zeph.tests.faults;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A query whose rows show exactly what they counted: each stream has a reading in every slot of 100
 * ms, and an attribute of its own in which that reading sets the slot's bit. An attribute is
 * released only once, so each query has its own.
 */
enum Query {
  PLAIN(5, false),

  /** Half of the streams meet its floor. */
  REVISED(5, true),

  /** Half of the streams do not meet its floor. */
  STRICT(20, true),

  /** A row for each of a few streams. */
  BILLS(1, false);

  /** Two on each host. */
  static final List<Integer> BILLED = List.of(0, 1, 2, 3);

  final int floor;
  final boolean emitsChanges;

  Query(int floor, boolean emitsChanges) {
    this.floor = floor;
    this.emitsChanges = emitsChanges;
  }

  /** Its name in SQL, and that of its attribute with a random level. */
  String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The live streams that it reads. */
  List<Integer> streams() {
    return this == BILLS ? BILLED : IntStream.range(0, Workload.STREAMS).boxed().toList();
  }

  /** The attribute with a stream's bits, which is also the field with their sum. */
  String bits(int stream) {
    return id() + "_bits" + stream;
  }

  Stream<String> allBits() {
    return streams().stream().map(this::bits);
  }

  String choice() {
    return this == BILLS
        ? "{option: own, window: 2s}"
        : "{option: aggr, clients: %d, window: 2s}".formatted(floor);
  }

  String sql(String properties, int graceSeconds) {
    String select =
        "SUM(%1$s) AS total, COUNT(%1$s) AS readings, ".formatted(id())
            + allBits().map("SUM(%1$s) AS %1$s"::formatted).collect(Collectors.joining(", "));
    String groups = "";
    if (this == BILLS) {
      select += ", STREAM_ID AS meter";
      groups =
          Stream.concat(BILLED.stream(), Stream.of(Workload.DEAD_STREAM))
              .map("'%d'"::formatted)
              .collect(Collectors.joining(", ", "WHERE STREAM_ID IN (", ") GROUP BY STREAM_ID"));
    }
    return """
    CREATE STREAM %s %s AS SELECT %s FROM Meter
    WINDOW TUMBLING (SIZE 2 SECONDS, GRACE PERIOD %d SECONDS) %s %s;
    """
        .formatted(
            id(), properties, select, graceSeconds, groups, emitsChanges ? "EMIT CHANGES" : "");
  }
}
