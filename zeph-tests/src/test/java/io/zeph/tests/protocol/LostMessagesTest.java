package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.InternalChannel;
import io.zeph.server.internal.message.Period;
import io.zeph.shared.internal.message.Resend;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Task;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Kafka deletes messages that the transformer has yet to read. */
class LostMessagesTest extends Fleet {
  private static final int PASSES_OF_A_WINDOW = 8;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void erasureAndWithdrawal_areAnnouncedAgain(boolean reachedTheShards) {
    List<Device> devices = enrol(5, AT_LEAST_3);
    world.settle();
    host.host().apply(world.now(), registry -> registry.erase("s0"));
    devices.get(1).setPolicy(PRIVATE);
    host.step();
    host.crash();
    host.start();
    world.jumpTo(world.now() + SETTLED);

    if (reachedTheShards) {
      pass(shards());
    }
    lose(reachedTheShards ? world.tasks().subList(0, 1) : shards());
    world.settle();

    assertThat(world.catalog().stream("s0")).isEmpty();
    assertThat(world.catalog().erasedStreamsOf("Sensor")).isOne();
    assertThat(world.launch(TOTALS).message()).contains("3 of 4 matching");
  }

  @Test
  void erasureThatNoControllerRepeats_comesFromTheShard() {
    enrol(2, AT_LEAST_3);
    world.settle();
    host.host().apply(world.now(), registry -> registry.erase("s0"));
    host.step();
    host.crash();
    pass(shards());

    lose(world.tasks().subList(0, 1));
    world.settle();

    assertThat(world.catalog().streamIds()).containsExactly("s1");
    assertThat(world.catalog().erasedStreamsOf("Sensor")).isOne();
  }

  @Test
  void signedPlanThatTheCoordinatorMissed_stillReachesTheParties() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    world.settle();
    submitLaunch(TOTALS);
    for (Task coordinator : coordinators()) {
      coordinator.seek(coordinator.position() + (coordinator.hasInput() ? 1 : 0));
    }

    report(0, devices);

    assertThat(outcomes()).containsExactly("7/3");
  }

  @Test
  void deletion_isOrderedAgain() {
    report(0, enrol(1, OWN));
    settle(0);
    int stored = storedRecords();
    host.host()
        .apply(
            world.now(),
            registry -> registry.retention().delete("s0", START, Instant.ofEpochMilli(minute(1))));
    host.step();
    world.jumpTo(world.now() + SETTLED);

    lose(shards());
    world.settle();

    assertThat(storedRecords()).isLessThan(stored);
  }

  @Test
  void hostWhoseLastOwnerIsErased_stillListens() {
    enrol(1, OWN);
    var partitions = host.host().requestPartitions(64);

    host.host().apply(world.now(), registry -> registry.erase("s0"));

    assertThat(host.host().requestPartitions(64)).hasSize(1).isEqualTo(partitions);
  }

  @Test
  void request_countsOnlyFromTheServiceAndOnlyOnce() {
    enrol(2, OWN);
    world.settle();
    Resend honest = Resend.Wanted.signed(world.topics(), world.now(), world.service().keys());
    Resend forged =
        Resend.Wanted.signed(world.topics(), world.now(), PrivateKeys.generate(world.random()));

    assertThat(Stream.of(forged, honest, honest).map(this::announcementsAfter))
        .containsExactly(0, 2, 0);
  }

  @Test
  void terminationThatTheCoordinatorsMissed_reachesThemAgain() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(TOTALS);
    coordinators().forEach(Task::crash);
    world.submit(id -> new Command.Terminate(id, "q"));
    coordinators().forEach(task -> task.start(world.now()));

    lose(coordinators());
    report(0, devices);
    report(1, devices);

    assertThat(outcomes()).containsExactly("query_terminated");
  }

  static Stream<Arguments> moments() {
    return IntStream.range(0, PASSES_OF_A_WINDOW)
        .boxed()
        .flatMap(passes -> Stream.of(Arguments.of(passes, true), Arguments.of(passes, false)));
  }

  @ParameterizedTest
  @MethodSource("moments")
  void messagesBetweenRoles_lostAtAnyMoment_leaveEachWindowItsRow(int passes, boolean ofShards) {
    List<Device> devices = enrol(4, AT_LEAST_3);
    launch(TOTALS);
    world.runUntil(minute(1) - 1);
    world.jumpTo(minute(1) + GRACE);
    // The last device stays silent, so that the window passes through every phase.
    devices.subList(0, 3).forEach(device -> fill(device, 0));
    devices.forEach(Device::upload);
    for (int done = 0; done < passes; done++) {
      pass(done % 2 == 0 ? shards() : coordinators());
      host.step();
    }

    lose(ofShards ? shards() : coordinators());
    report(8, devices);
    settle(8);

    assertThat(IntStream.rangeClosed(1, 8).mapToObj(this::outcomesOf))
        .allMatch(rows -> rows.size() == 1)
        .endsWith(List.of("15/4"));
    assertThat(outcomesOf(0))
        .isIn(List.of("7/3"), List.of("records_missing"), List.of("token_missing", "7/3"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void planThatTheShardsMissed_reachesThemAgain(boolean onlyItsMembers) {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(TOTALS);
    world.runUntil(minute(1) - 3000);
    devices = Stream.concat(devices.stream(), enrol(1, AT_LEAST_3).stream()).toList();
    world.settle();
    world.jumpTo(minute(1) - 1000);
    pass(world.tasks().subList(0, 1));
    for (Task shard : shards()) {
      int oldest = shard.position();
      shard.loseInput(world.now());
      if (onlyItsMembers) {
        shard.seek(Math.min(oldest + 1, shard.position()));
      }
      shard.commit();
    }
    world.jumpTo(minute(1));
    report(1, devices);
    settle(1);

    assertThat(outcomes()).endsWith("15/4");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", END_TIME = '2025-03-01 12:02'"})
  void firstPlan_thatTheCoordinatorMissed_isMadeAgainFromItsStart(String end) {
    List<Device> devices = enrol(3, AT_LEAST_3);
    report(0, devices);
    report(1, devices);
    settle(1);
    submitLaunch(
        TOTALS.replace(
            " AS SELECT", " WITH (START_TIME = '2025-03-01 12:00'" + end + ") AS SELECT"));

    lose(coordinators());
    world.runUntil(minute(3) - 1);

    assertThat(outcomes()).containsExactly("7/3", "7/3");
  }

  /** Only the policy manager takes a step. */
  private void submitLaunch(String sql) {
    BoundQuery query = world.bind(sql);
    Command launch =
        new Command.Launch(
            "launch",
            query.name(),
            new QuerySource(query.sql(), query.schema().yaml()),
            Period.of(query, world.now()));
    world
        .logs()
        .append(world.topics().commands(), "", new InternalChannel(world.service()).seal(launch));
    pass(world.tasks().subList(0, 1));
  }

  private int announcementsAfter(Resend request) {
    world.jumpTo(world.now() + SETTLED);
    host.host().process(List.of(Resend.FORMAT.encode(request)), world.now());
    int waiting = host.host().outbox().size();
    host.step();
    return waiting;
  }

  private int storedRecords() {
    int[] count = {0};
    for (Task shard : shards()) {
      shard.records().scan(new byte[] {'R'}, new byte[] {'S'}, (key, value) -> ++count[0] > 0);
    }
    return count[0];
  }

  private void pass(List<Task> tasks) {
    for (Task task : tasks) {
      while (task.hasInput()) {
        task.consume(world.now());
      }
      task.tick(world.now());
      task.commit();
    }
  }

  private void lose(List<Task> tasks) {
    tasks.forEach(task -> task.loseInput(world.now()));
    tasks.forEach(Task::commit);
  }

  private List<Task> shards() {
    return everyOther(1);
  }

  private List<Task> coordinators() {
    return everyOther(2);
  }

  private List<Task> everyOther(int first) {
    List<Task> tasks = world.tasks();
    return IntStream.iterate(first, i -> i < tasks.size(), i -> i + 2)
        .mapToObj(tasks::get)
        .toList();
  }
}
