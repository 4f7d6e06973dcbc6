package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.server.internal.message.Command;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Logs;
import io.zeph.tests.world.Task;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** People who join and leave a running query whose owners are spread over a few parties. */
class RosterChangesTest extends Fleet {
  private static final String HELD = "trustees: [t0]\n" + policy("held");

  private final ControllerNode second = world.addController();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void churn_sendsOnlyTheChanges_keepsSeats_andSurvivesRestarts(boolean trustees) {
    String policy = start(trustees);
    List<Device> present = new ArrayList<>(world.devices());
    List<String> expected = new ArrayList<>();
    for (int minute = 0; minute < 5; minute++) {
      Device leaving = present.get(1);

      world.runUntil(minute(minute) + 30_000);
      leaving.controller().host().apply(world.now(), registry -> registry.erase(leaving.id()));
      present.remove(leaving);
      List<Device> joining = minute % 2 == 0 ? List.of() : enrol(second, 2, policy, Map.of());
      if (minute >= 2) {
        world.settle();
        world.restartAll();
      }
      report(minute, present);
      expected.add(total(present));
      present.addAll(joining);

      List<Broadcast.RosterChunk> news =
          chunks(trustees).stream()
              .filter(chunk -> chunk.plan().equals(lastPlan(trustees).id()))
              .toList();

      assertThat(news)
          .isNotEmpty()
          .allMatch(Broadcast.RosterChunk::difference)
          .flatMap(Broadcast.RosterChunk::entries)
          .map(RosterEntry::stream)
          .isSubsetOf(joining.stream().map(Device::id).toList());
      assertThat(lastPlan(trustees).rosterSize()).isEqualTo(present.size());
      assertThat(lastPlan(trustees).seats()).isLessThanOrEqualTo(8);
    }
    settle(4);

    assertThat(outcomes()).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void newParty_takesPartAtOnce_andOneThatMissedAGeneration_isBackAfterThatWindow(
      boolean trustees) {
    String policy = start(trustees);
    List<Device> first = List.copyOf(world.devices());
    report(0, first);
    second.crash();
    List<Device> all = new ArrayList<>(first);
    all.addAll(enrol(world.addController(), 1, policy, Map.of()));
    world.runUntil(minute(2) - 1000);
    second.start();
    second.host().advance(endsOfRequests());
    all.addAll(enrol(1, policy));
    report(1, first);
    report(2, all);
    report(3, all);
    settle(3);

    assertThat(outcomesOf(3)).containsExactly(total(all));
    assertThat(outcomesOf(2)).containsExactly("271/5");
  }

  @Test
  void join_leavesOtherGroupsPlansAlone() {
    enrol(host, 3, AT_LEAST_3, Map.of("region", "north"));
    enrol(second, 3, AT_LEAST_3, Map.of("region", "south"));
    launch("CREATE STREAM q AS SELECT region, SUM(level) AS total" + MINUTES + " GROUP BY region");
    report(0, world.devices());

    enrol(host, 1, AT_LEAST_3, Map.of("region", "north"));
    enrol(host, 3, AT_LEAST_3, Map.of("region", "east"));
    report(1, world.devices().subList(0, 6));
    report(2, world.devices());
    settle(2);

    assertThat(outcomesOf(2)).containsExactlyInAnyOrder("71/4", "56/3", "896/3");
    assertThat(plans(false).map(Plan::generation)).containsExactlyInAnyOrder(1L, 1L, 1L, 2L);
  }

  @Test
  void endedQuery_leavesNoRosterInTheTransformer() {
    start(false);
    report(0, world.devices());
    enrol(1, AT_LEAST_3);
    report(1, world.devices());
    report(2, world.devices());

    world.submit(id -> new Command.Terminate(id, "q"));
    settle(3);

    for (Task task : world.tasks()) {
      for (FormatId table :
          List.of(
              FormatId.ROSTER_PAGE,
              FormatId.ROSTER_INDEX,
              FormatId.ROSTER_CHUNK,
              FormatId.COMPLETE_STREAMS)) {
        assertThat(keysOf(task, table)).as("%s", table).isZero();
      }
    }
    // After the policy manager, each partition has a shard and then a coordinator.
    assertThat(
            IntStream.range(1, world.partitions() + 1)
                .map(partition -> keysOf(world.tasks().get(2 * partition), FormatId.ROSTER_ENTRY)))
        .containsOnly(0);
  }

  private String start(boolean trustees) {
    String policy = trustees ? HELD : AT_LEAST_3;
    world.addTrustee("t0");
    enrol(4, policy);
    enrol(second, 4, policy, Map.of());
    launch(TOTALS);
    return policy;
  }

  private static String total(List<Device> devices) {
    return devices.stream()
            .mapToInt(device -> 1 << Integer.parseInt(device.id().substring(1)))
            .sum()
        + "/"
        + devices.size();
  }

  private static int keysOf(Task task, FormatId table) {
    int[] count = {0};
    task.state()
        .scan(
            new byte[] {table.letter()},
            new byte[] {(byte) (table.letter() + 1)},
            (key, value) -> ++count[0] > 0);
    return count[0];
  }

  private Map<Integer, Long> endsOfRequests() {
    return IntStream.range(0, world.partitions())
        .boxed()
        .collect(
            Collectors.toMap(
                partition -> partition,
                partition ->
                    (long) world.logs().partition(world.topics().requests(), partition).size()));
  }

  private <B extends Broadcast> Stream<B> sent(boolean trustees, Class<B> kind) {
    return world
        .logs()
        .of(trustees ? world.topics().trustees() : world.topics().requests())
        .stream()
        .map(Logs.Message::value)
        .filter(Broadcast.FORMAT::matches)
        .map(Broadcast.FORMAT::decode)
        .filter(kind::isInstance)
        .map(kind::cast);
  }

  private List<Broadcast.RosterChunk> chunks(boolean trustees) {
    return sent(trustees, Broadcast.RosterChunk.class).toList();
  }

  private Stream<Plan> plans(boolean trustees) {
    return sent(trustees, Broadcast.SignedPlan.class)
        .map(signed -> Plan.FORMAT.decode(signed.plan().toArray()))
        .distinct();
  }

  private Plan lastPlan(boolean trustees) {
    return plans(trustees).max(Comparator.comparingLong(Plan::generation)).orElseThrow();
  }
}
