package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.release.ReleasedPayloadKeys;
import io.zeph.server.internal.message.Post;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.RawEvents;
import io.zeph.shared.internal.plan.Disclosure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes a public stream's readings in a window as rows. What does not open is left out. */
final class EventReveal {
  private EventReveal() {}

  static void write(
      LivePlan plan, ToShard.Reveal reveal, Enrolment enrolment, RecordLog log, Post post) {
    Disclosure disclosure = plan.disclosure();
    long firstTick = reveal.window().start() / disclosure.tickMillis();
    long lastTick = reveal.window().end() / disclosure.tickMillis();
    List<ReleasedPayloadKeys> keys;
    try {
      keys =
          reveal.payloadKeys().stream()
              .map(cover -> ReleasedPayloadKeys.of(firstTick, lastTick, cover))
              .toList();
    } catch (IllegalArgumentException e) {
      return;
    }
    log.read(
        enrolment.annotation().stream(),
        firstTick,
        lastTick,
        record -> {
          List<List<RawEvents.Event>> columns = open(record, disclosure, enrolment, keys);
          for (int i = 0; !columns.isEmpty() && i < columns.get(0).size(); i++) {
            Map<String, @Nullable Long> values = new HashMap<>();
            for (int a = 0; a < columns.size(); a++) {
              values.put(disclosure.rawAttributes().get(a), columns.get(a).get(i).value());
            }
            long time = columns.get(0).get(i).timeMillis();
            post.result(
                plan.plan().query(),
                plan.query(),
                plan.query()
                    .projection()
                    .event(plan.generation().labels(), time, values, reveal.pseudonyms().array()));
          }
          return true;
        });
  }

  /** The events of each selected attribute, all of one length, or none. */
  private static List<List<RawEvents.Event>> open(
      CipherRecord record,
      Disclosure disclosure,
      Enrolment enrolment,
      List<ReleasedPayloadKeys> keys) {
    List<String> sent =
        enrolment.epoch(record.epoch()).map(Annotation.Epoch::rawAttributes).orElse(List.of());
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
