package io.zeph.server.internal.kafka;

import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.runtime.Effects;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Machine} in a Kafka Streams task, and wakes it only when it has work. */
final class MachineProcessor
    implements Processor<byte[], byte[], String, OutgoingMessage>, Effects {
  private static final long NOT_WANTED = -1;

  /** How long requests wait for others to share their message. */
  private static final long GATHER_MILLIS = 25;

  /** Bounds the delay when the clock jumps, or the file of revocation lists changes. */
  private static final long LONGEST_SLEEP_MILLIS = 5000;

  /** A flood of bad messages must not become a flood of notes about them. */
  private static final int REJECT_NOTES_PER_SECOND = 20;

  /** A commit covers all the tasks of its thread. */
  private static final ThreadLocal<CommitPace> PACE = ThreadLocal.withInitial(CommitPace::new);

  /** The thread's open tasks of a role that is {@link Role#inStep}. */
  private static final ThreadLocal<List<MachineProcessor>> IN_STEP =
      ThreadLocal.withInitial(ArrayList::new);

  interface Factory {
    Machine create(int partition, Function<String, Store> stores, Effects effects, long now);
  }

  /**
   * What a task reads, its stores, and the machine that works on them.
   *
   * @param inStep whether its tasks get their orders together, and so should answer in one commit
   */
  record Role(String input, List<String> stores, boolean inStep, Factory factory) {}

  private record Task(
      ProcessorContext<String, OutgoingMessage> context,
      Machine machine,
      TaskUpkeep upkeep,
      RowQueue rows) {}

  private final ServiceContext service;
  private final Clock clock;
  private final Role role;
  private final Watchdog watchdog;
  private @Nullable Task task;
  private @Nullable Cancellable alarm;

  /** On the system's clock, which the alarm follows even if the configured one jumps. */
  private long alarmAt = Machine.NEVER;

  /** The thread's number of commits when this task asked for another. */
  private long commitWantedAfter = NOT_WANTED;

  private boolean hasPulsed;

  private long noteSecond;
  private int notes;

  MachineProcessor(ServiceContext service, Clock clock, Role role, Watchdog watchdog) {
    this.service = service;
    this.clock = clock;
    this.role = role;
    this.watchdog = watchdog;
  }

  /** Also runs after a transaction is rolled back, which makes memory agree with the stores. */
  @Override
  public void init(ProcessorContext<String, OutgoingMessage> context) {
    long now = clock.millis();
    Function<String, Store> stores = name -> new KafkaStore(context.getStateStore(name));
    int partition = context.taskId().partition();
    Machine machine = role.factory().create(partition, stores, this, now);
    List<Store> own = role.stores().stream().map(stores).toList();
    Watchdog.Session session = watchdog.onOpen(context.taskId());
    TaskUpkeep upkeep =
        new TaskUpkeep(
            service,
            session.setup().kafka(),
            context.applicationId(),
            new TopicPartition(role.input(), partition),
            own,
            this);
    RowQueue rows =
        new RowQueue(own.get(0), session.results()::takesRows, this::writeRow, service.counters());
    task = new Task(context, machine, upkeep, rows);
    hasPulsed = false;
    context.schedule(Watchdog.PULSE, PunctuationType.WALL_CLOCK_TIME, at -> onPulse());
    commitWantedAfter = NOT_WANTED;
    if (role.inStep()) {
      IN_STEP.get().add(this);
    }
    cancelAlarm();
    setAlarm(now);
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    startUpkeep();
    long now = clock.millis();
    // The timestamp extractor stamps a record as it reaches the head of its queue.
    PACE.get().onRecord(record.timestamp(), System.currentTimeMillis());
    byte[] message = Objects.requireNonNullElse(record.value(), new byte[0]);
    task().machine().handle(message, now).ifPresent(reason -> reject(reason, message.length, now));
    // An alarm would only ring after the next poll.
    if (wantsCommit()
        && (!role.inStep() || IN_STEP.get().stream().allMatch(MachineProcessor::wantsCommit))) {
      commitIfDue();
    }
    setAlarm(now);
  }

  @Override
  public void close() {
    cancelAlarm();
    IN_STEP.get().remove(this);
    if (task != null) {
      task.machine().close();
      watchdog.onClose(task.context().taskId());
    }
    task = null;
  }

  @Override
  public void send(String topic, @Nullable Integer partition, String key, byte @Nullable [] value) {
    ProcessorContext<String, OutgoingMessage> context = task().context();
    context.forward(
        new Record<>(
            key, new OutgoingMessage(topic, partition, value), context.currentSystemTimeMs()));
  }

  @Override
  public void sendRow(String topic, String query, String launch, byte[] row) {
    task().rows().send(topic, query, launch, row);
  }

  private void writeRow(String topic, String query, String launch, byte[] row) {
    ProcessorContext<String, OutgoingMessage> context = task().context();
    Headers headers =
        new RecordHeaders()
            .add(ServerOutbox.LAUNCH_HEADER, launch.getBytes(StandardCharsets.UTF_8));
    context.forward(
        new Record<>(
            query, new OutgoingMessage(topic, null, row), context.currentSystemTimeMs(), headers));
  }

  @Override
  public void requestCommit() {
    commitWantedAfter = PACE.get().commits();
  }

  /** A pulse brings on a commit, and a task whose commit fails is closed before the next. */
  private void onPulse() {
    if (hasPulsed) {
      watchdog.onCommit(task().context().taskId());
    }
    hasPulsed = true;
    runUpkeep();
    task().rows().drain();
    setAlarm(clock.millis());
  }

  private void startUpkeep() {
    if (!task().upkeep().hasStarted()) {
      runUpkeep();
    }
  }

  private void runUpkeep() {
    if (task().upkeep().run()) {
      task().machine().onLoss(clock.millis());
    }
  }

  private void onAlarm() {
    cancelAlarm();
    startUpkeep();
    long now = clock.millis();
    if (task().machine().dueAt() <= now) {
      task().machine().tick(now);
    }
    if (wantsCommit()) {
      commitIfDue();
    }
    setAlarm(clock.millis());
  }

  private void setAlarm(long now) {
    long due = task().machine().dueAt();
    if (task().machine().isOnlyGathering()) {
      due = now + GATHER_MILLIS;
    }
    if (wantsCommit()) {
      due = Math.min(due, now + PACE.get().delay(System.currentTimeMillis()));
    }

    long sleep = Math.max(1, Math.min(LONGEST_SLEEP_MILLIS, due - now));
    long at = System.currentTimeMillis() + sleep;
    if (at < alarmAt) {
      cancelAlarm();
      alarmAt = at;
      alarm =
          task()
              .context()
              .schedule(
                  Duration.ofMillis(sleep), PunctuationType.WALL_CLOCK_TIME, time -> onAlarm());
    }
  }

  private boolean wantsCommit() {
    if (commitWantedAfter != NOT_WANTED && commitWantedAfter != PACE.get().commits()) {
      commitWantedAfter = NOT_WANTED;
    }
    return commitWantedAfter != NOT_WANTED;
  }

  private void commitIfDue() {
    long now = System.currentTimeMillis();
    if (PACE.get().delay(now) == 0) {
      PACE.get().onCommit(now);
      task().context().commit();
    }
  }

  private void cancelAlarm() {
    if (alarm != null) {
      alarm.cancel();
    }
    alarm = null;
    alarmAt = Machine.NEVER;
  }

  /** Notes where the message is, and nothing of it: a mistaken sender may have sent plain text. */
  private void reject(Rejection reason, int size, long now) {
    service.counters().add(ServerCounters.Event.RECORDS_REJECTED, reason.code(), 1);
    notes = noteSecond == now / 1000 ? notes + 1 : 1;
    noteSecond = now / 1000;
    if (notes <= REJECT_NOTES_PER_SECOND) {
      RecordMetadata origin = task().context().recordMetadata().orElseThrow();
      String note =
          String.format(
              Locale.ROOT,
              "{\"reason\":\"%s\",\"topic\":\"%s\",\"partition\":%d,\"offset\":%d,\"size\":%d}",
              reason.code(),
              origin.topic(),
              origin.partition(),
              origin.offset(),
              size);
      send(service.topics().rejects(), 0, reason.code(), note.getBytes(StandardCharsets.UTF_8));
    }
  }

  private Task task() {
    return Objects.requireNonNull(task);
  }
}
