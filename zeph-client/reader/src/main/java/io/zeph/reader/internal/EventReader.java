package io.zeph.reader.internal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.release.ReleasedPayloadKeys;
import io.zeph.reader.Missing;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.Segment;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.RawEvents;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Term;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads single readings under one grant. Each payload authenticates itself, but only the decrypted
 * sums of the same time show that none is left out or from another branch. So readings wait, a page
 * at a time, until they have added up to those sums.
 */
final class EventReader {
  private record Reading(long tick, long timeMillis, List<@Nullable Long> values) {}

  private final ReaderSession session;
  private final HeldGrant grant;
  private final List<String> names;
  private final List<Column> counts;
  private final SegmentDecryptor decryptor;
  private final ContinuityCheck continuity = new ContinuityCheck();
  private final StreamReader.EventSink sink;
  private final MissingTime missing;

  EventReader(
      ReaderSession session,
      HeldGrant grant,
      List<Attribute> attributes,
      StreamReader.EventSink sink,
      MissingTime missing) {
    this.session = session;
    this.grant = grant;
    this.names = attributes.stream().map(Attribute::name).toList();
    this.counts = attributes.stream().map(Column::totals).toList();
    this.decryptor = new SegmentDecryptor(grant.keys(), 1, grant.schema().skipTicks(), counts);
    this.sink = sink;
    this.missing = missing;
  }

  void read(long fromTick, long untilTick) {
    forEachChain(fromTick, untilTick, this::readChain);
  }

  /** Passes on each chain that opens, with its totals, and notes why other time is missing. */
  private void forEachChain(long fromTick, long untilTick, BiConsumer<Segment, long[]> action) {
    SegmentFetcher.fetch(
        session,
        grant,
        counts.stream().map(Column::id).toList(),
        List.of(fromTick, untilTick),
        (interval, segments, envelopes) -> {
          for (Segment segment : segments) {
            long[] totals = new long[counts.stream().mapToInt(Column::width).sum()];
            Optional<Missing.Reason> reason = decryptor.add(segment, envelopes, totals);
            if (reason.isPresent()) {
              omit(segment.fromTick(), segment.untilTick(), reason.get());
            } else if (segment.kind() == Segment.Kind.SUM) {
              action.accept(segment, totals);
            } else {
              continues(segment);
            }
          }
        });
  }

  private void readChain(Segment segment, long[] totals) {
    int number = Objects.requireNonNull(segment.rangeSum()).epoch();
    GrantKeys.OfEpoch epoch =
        grant.keys().epochs().stream()
            .filter(each -> each.number() == number)
            .findAny()
            .orElseThrow();
    TickRange range = new TickRange(segment.fromTick(), segment.untilTick());
    if (!epoch.payloadCovers().keySet().containsAll(names)) {
      omit(range.from(), range.until(), Missing.Reason.NOT_ENCODED);
      return;
    }
    List<ReleasedPayloadKeys> keys = names.stream().map(name -> keysOf(epoch, name)).toList();
    Set<Nonce> seenInTick = new HashSet<>();
    List<Reading> waiting = new ArrayList<>();
    long settled = range.from();
    long tick = range.from();
    Node after = null;
    do {
      if (tick > settled) {
        settle(settled, tick, waiting);
        settled = tick;
        waiting = within(waiting, tick, range.until());
      }
      ReaderAnswer.Events page =
          session.ask(
              grant, new ReaderRequest.Events(names, range, after), ReaderAnswer.Events.class);
      for (ReaderAnswer.Payloads record : page.records()) {
        if (record.tick() > tick) {
          seenInTick.clear();
          tick = record.tick();
        }
        if (record.tick() < tick
            || tick >= range.until()
            || !seenInTick.add(record.nonce())
            || !open(record, keys, waiting)) {
          omit(settled, range.until(), Missing.Reason.VERIFICATION_FAILED);
          return;
        }
      }
      if (after != null && after.equals(page.more())) {
        throw ReaderSession.unfitAnswer();
      }
      after = page.more();
    } while (after != null);
    if (settled == range.from()) {
      judge(segment, totals, waiting);
    } else {
      settle(settled, range.until(), waiting);
    }
  }

  private void settle(long fromTick, long untilTick, List<Reading> readings) {
    forEachChain(
        fromTick,
        untilTick,
        (segment, totals) ->
            judge(segment, totals, within(readings, segment.fromTick(), segment.untilTick())));
  }

  private void judge(Segment segment, long[] totals, List<Reading> readings) {
    boolean rolledUp = Objects.requireNonNull(segment.rangeSum()).rolledUp();
    if (Arrays.equals(totals, totalsOf(readings))) {
      if (continues(segment)) {
        emit(readings);
      }
    } else if (rolledUp && readings.isEmpty()) {
      omit(segment.fromTick(), segment.untilTick(), Missing.Reason.ROLLED_UP);
    } else if (rolledUp && segment.untilTick() - segment.fromTick() > 1) {
      long border = borderIn(segment, readings);
      settle(segment.fromTick(), border, readings);
      settle(border, segment.untilTick(), readings);
    } else {
      omit(segment.fromTick(), segment.untilTick(), Missing.Reason.VERIFICATION_FAILED);
    }
  }

  /**
   * Narrows down which part of a chain is rolled up. A tick with readings has a node at each end.
   */
  private static long borderIn(Segment segment, List<Reading> readings) {
    long first = readings.get(0).tick();
    long last = readings.get(readings.size() - 1).tick();
    if (first > segment.fromTick()) {
      return first;
    }
    if (last + 1 < segment.untilTick()) {
      return last + 1;
    }
    return Math.max(first + 1, readings.get(readings.size() / 2).tick());
  }

  private boolean continues(Segment segment) {
    boolean spliced = continuity.check(segment).kind() == Segment.Kind.FORK;
    if (spliced) {
      omit(segment.fromTick(), segment.untilTick(), Missing.Reason.FORK);
    }
    return !spliced;
  }

  private void omit(long fromTick, long untilTick, Missing.Reason reason) {
    continuity.check(Segment.without(fromTick, untilTick, Segment.Kind.HOLE));
    missing.add(fromTick, untilTick, reason);
  }

  private boolean open(
      ReaderAnswer.Payloads record, List<ReleasedPayloadKeys> keys, List<Reading> into) {
    List<List<RawEvents.Event>> columns = new ArrayList<>();
    for (int i = 0; i < keys.size() && record.sealed().size() == keys.size(); i++) {
      keys.get(i)
          .open(record.tick(), record.nonce(), record.sealed().get(i))
          .map(RawEvents::parse)
          .filter(events -> columns.isEmpty() || events.size() == columns.get(0).size())
          .ifPresent(columns::add);
    }
    if (columns.size() != keys.size()) {
      return false;
    }
    for (int event = 0; event < columns.get(0).size(); event++) {
      List<@Nullable Long> values = new ArrayList<>();
      for (List<RawEvents.Event> column : columns) {
        values.add(column.get(event).value());
      }
      into.add(new Reading(record.tick(), columns.get(0).get(event).timeMillis(), values));
    }
    return true;
  }

  private long[] totalsOf(List<Reading> readings) {
    long[] totals = new long[counts.stream().mapToInt(Column::width).sum()];
    for (Reading reading : readings) {
      int offset = 0;
      for (int i = 0; i < counts.size(); i++) {
        Long value = reading.values().get(i);
        for (Term term : counts.get(i).terms()) {
          totals[offset++] += value == null ? 0 : term.of(value, 0);
        }
      }
    }
    return totals;
  }

  private void emit(List<Reading> readings) {
    for (Reading reading :
        readings.stream().sorted(Comparator.comparing(Reading::timeMillis)).toList()) {
      Map<String, @Nullable Long> values = new LinkedHashMap<>();
      for (int i = 0; i < names.size(); i++) {
        values.put(names.get(i), reading.values().get(i));
      }
      sink.accept(reading.timeMillis(), values);
    }
  }

  private static List<Reading> within(List<Reading> readings, long fromTick, long untilTick) {
    return readings.stream()
        .filter(each -> each.tick() >= fromTick && each.tick() < untilTick)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private static ReleasedPayloadKeys keysOf(GrantKeys.OfEpoch epoch, String attribute) {
    List<Secret> cover = Objects.requireNonNull(epoch.payloadCovers().get(attribute));
    return ReleasedPayloadKeys.of(
        epoch.range().from(),
        epoch.range().until(),
        cover.stream().map(key -> Bytes.of(key.expose())).toList());
  }
}
