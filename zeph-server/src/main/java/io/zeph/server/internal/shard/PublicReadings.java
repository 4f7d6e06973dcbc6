package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.release.ReleasedPayloadKeys;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.message.Generation;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.server.internal.storage.RecordLog;
import io.zeph.server.internal.storage.RecordSource;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.RawEvents;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decrypts public streams' readings and writes them as rows, in bounded steps. Any that cannot be
 * decrypted are left out.
 */
final class PublicReadings {
  private static final int ROWS_PER_STEP = 10_000;

  /**
   * A window whose keys have come. It repeats its plan, which may end before it is written.
   *
   * @param written the head of the last record whose rows are out
   */
  record PendingReveal(
      Generation generation, String stream, ToShard.Reveal keys, @Nullable Node written) {
    Key key() {
      return Key.of(generation.id()).and(keys.window().start());
    }
  }

  private final ServiceContext service;
  private final ServerOutbox outbox;
  private final StreamRegistry streams;
  private final RecordLog log;
  private final Table<PendingReveal> table;
  private final Deque<PendingReveal> pending = new ArrayDeque<>();
  private int workBudget;

  PublicReadings(
      ServiceContext service,
      ServerOutbox outbox,
      StreamRegistry streams,
      RecordLog log,
      Store state) {
    this.service = service;
    this.outbox = outbox;
    this.streams = streams;
    this.log = log;
    table = new Table<>(state, FormatId.PENDING_REVEAL, PendingReveal.class);
    table.forEach(pending::add);
  }

  void add(LivePlan plan, ToShard.Reveal keys) {
    for (PlanMember member : plan.members()) {
      PendingReveal reveal = new PendingReveal(plan.generation(), member.stream(), keys, null);
      table.put(reveal.key(), reveal);
      pending.add(reveal);
    }
  }

  boolean hasWork() {
    return !pending.isEmpty();
  }

  void step() {
    workBudget = ROWS_PER_STEP;
    while (workBudget-- > 0 && hasWork()) {
      PendingReveal reveal = pending.remove();
      Optional<Node> stoppedAt =
          streams.find(reveal.stream()).flatMap(stream -> write(reveal, stream));
      if (stoppedAt.isEmpty()) {
        table.delete(reveal.key());
      } else {
        PendingReveal rest =
            new PendingReveal(reveal.generation(), reveal.stream(), reveal.keys(), stoppedAt.get());
        table.put(rest.key(), rest);
        pending.addFirst(rest);
      }
      outbox.requestCommit();
    }
  }

  /** Returns where to go on, if the step's work budget ran out. */
  private Optional<Node> write(PendingReveal reveal, AnnotatedStream stream) {
    Disclosure disclosure = reveal.generation().plan().disclosure();
    long firstTick = reveal.keys().window().start() / disclosure.tickMillis();
    long lastTick = reveal.keys().window().end() / disclosure.tickMillis();
    List<ReleasedPayloadKeys> keys =
        reveal.keys().payloadKeys().stream()
            .map(cover -> ReleasedPayloadKeys.of(firstTick, lastTick, cover))
            .toList();
    List<Node> stoppedAt = new ArrayList<>(1);
    RecordSource.Reader reader =
        record -> {
          workBudget -= 1 + writeRows(reveal, open(record, disclosure, stream, keys));
          if (workBudget <= 0) {
            stoppedAt.add(record.head().node());
          }
          return workBudget > 0;
        };
    Node written = reveal.written();
    if (written == null) {
      log.read(reveal.stream(), firstTick, lastTick, reader);
    } else {
      log.readAfter(reveal.stream(), written, lastTick, reader);
    }
    return stoppedAt.stream().findFirst();
  }

  private int writeRows(PendingReveal reveal, List<List<RawEvents.Event>> columns) {
    Generation generation = reveal.generation();
    Disclosure disclosure = generation.plan().disclosure();
    BoundQuery query = service.queries().bind(generation.source());
    int events =
        columns.isEmpty() ? 0 : Math.min(columns.get(0).size(), disclosure.maxEventsPerTick());
    for (int i = 0; i < events; i++) {
      Map<String, @Nullable Long> values = new HashMap<>();
      for (int a = 0; a < columns.size(); a++) {
        values.put(disclosure.rawAttributes().get(a), columns.get(a).get(i).value());
      }
      long time = columns.get(0).get(i).timeMillis();
      long[] pseudonyms = reveal.keys().pseudonyms().array();
      outbox.result(
          generation.plan(),
          query,
          query.projection().event(generation.labels(), time, values, pseudonyms));
    }
    return events;
  }

  /** The events of each selected attribute, all of one length, or none. */
  private static List<List<RawEvents.Event>> open(
      CipherRecord record,
      Disclosure disclosure,
      AnnotatedStream stream,
      List<ReleasedPayloadKeys> keys) {
    List<String> sent =
        stream.epoch(record.epoch()).map(Annotation.Epoch::rawAttributes).orElse(List.of());
    List<List<RawEvents.Event>> columns = new ArrayList<>();
    for (int a = 0; a < keys.size(); a++) {
      int index = sent.indexOf(disclosure.rawAttributes().get(a));
      if (index < 0 || index >= record.payloads().size()) {
        return List.of();
      }
      Optional<byte[]> payload =
          keys.get(a)
              .open(
                  record.tail().node().tick(),
                  record.head().node().nonce(),
                  record.payloads().get(index))
              .filter(bytes -> bytes.length % RawEvents.EVENT_BYTES == 0);
      if (payload.isEmpty()) {
        return List.of();
      }
      columns.add(RawEvents.parse(payload.get()));
      if (columns.get(a).size() != columns.get(0).size()) {
        return List.of();
      }
    }
    return columns;
  }
}
