package io.zeph.shared.internal.plan;

import static io.zeph.shared.internal.Fixtures.DAY;
import static io.zeph.shared.internal.Fixtures.HOUR;
import static io.zeph.shared.internal.Fixtures.METER;
import static io.zeph.shared.internal.Fixtures.attribute;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import java.util.List;
import java.util.stream.IntStream;

/** Builds disclosures and plans for tests. */
public final class Plans {
  static final Attribute KWH = attribute(METER, "kwh");
  static final Column KWH_SUMS = Column.sums(KWH, null, null);

  private Plans() {}

  /** Opens every element in a row of its own. */
  static Opening whole(Column column) {
    return new Opening(column.id(), IntStream.range(0, column.width()).mapToObj(List::of).toList());
  }

  static Disclosure disclosure(
      Schema schema, Disclosure.Scope scope, long window, long epsilon, Opening... openings) {
    List<String> raw =
        scope == Disclosure.Scope.EVENTS ? List.of(schema.attributes().get(0).name()) : List.of();
    return new Disclosure(
        schema.name(),
        schema.tickMillis(),
        schema.maxEventsPerTick(),
        scope,
        List.of(openings),
        List.of(),
        raw,
        new Windows(window, Windows.UTC),
        epsilon);
  }

  static OutputMap map(
      Schema schema, Disclosure.Scope scope, long window, long epsilon, Opening... openings) {
    return OutputMap.resolve(disclosure(schema, scope, window, epsilon, openings), schema).value();
  }

  public static Plan plan(Condition filter, int floor, int colluders, Distortion... distortions) {
    return new Plan(
        "zeph",
        "app",
        "q",
        "route",
        1,
        ProtocolSetup.PAIRWISE,
        disclosure(METER, Disclosure.Scope.POPULATION, HOUR, 0, whole(KWH_SUMS)),
        filter,
        HOUR,
        DAY,
        floor,
        colluders,
        9,
        List.of(distortions),
        100,
        Bytes.utf8("root"),
        null,
        null,
        Plan.DEFAULT_LATE_MILLIS,
        Lineage.first(100));
  }
}
