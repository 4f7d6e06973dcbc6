package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.Period;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.tests.world.Device;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** The base of tests in which devices and controllers are late. */
abstract class LateFleet extends TrusteeFleet {
  static final long LATE = 60 * MINUTE;
  static final String FINAL = withLatePeriod(TOTALS);
  static final String CHANGES = FINAL + " EMIT CHANGES";

  static Stream<String> bothProtocols() {
    return Stream.of(AT_LEAST_3, HELD);
  }

  static String withLatePeriod(String sql) {
    return sql.replace(" q ", " q WITH (LATE_PERIOD = '1h') ");
  }

  /** The query with only its first few windows. */
  static String first(int minutes, String sql) {
    return sql.replace("WITH (", "WITH (END_TIME = '%s', ".formatted(time(minutes)));
  }

  static Instant time(int minute) {
    return Instant.ofEpochMilli(minute(minute));
  }

  /** The devices upload now what they read in a past minute. */
  void upload(int minute, List<Device> devices) {
    devices.forEach(device -> fill(device, minute));
    devices.forEach(Device::upload);
    world.settle();
  }

  void pass(long millis) {
    world.runUntil(world.now() + millis);
  }

  CatalogEntry.Outcome retry(int from, int until) {
    return world.submit(id -> new Command.Retry(id, "q", new Period(minute(from), minute(until))));
  }

  List<String> field(String name) {
    return world.rows("q").stream().map(row -> row.path(name).asText()).toList();
  }

  long dormantWindows() {
    return world.service().queryMetrics().snapshot().get("q").dormant();
  }

  /** How many values the roles' stores hold, without the ciphertexts and the rows that are kept. */
  int storedValues() {
    return world.tasks().stream()
        .flatMap(task -> task.state().entries().keySet().stream())
        .filter(key -> key[0] != FormatId.KEPT_ROW.letter())
        .toList()
        .size();
  }

  void assertPartiesHoldNothing() {
    assertThat(host.host().size().plans()).isZero();
    assertThat(host.host().size().openWindows()).isZero();
    assertThat(dormantWindows()).isZero();
  }
}
