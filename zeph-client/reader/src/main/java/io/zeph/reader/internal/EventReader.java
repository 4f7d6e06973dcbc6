package io.zeph.reader.internal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.release.ReleasedPayloadKeys;
import io.zeph.reader.Missing;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.history.Piece;
import io.zeph.shared.internal.history.Question;
import io.zeph.shared.internal.history.Reply;
import io.zeph.shared.internal.history.Stretch;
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
import org.jspecify.annotations.Nullable;

/**
 * Reads single readings under one grant. Each payload authenticates itself, and the decrypted count
 * of the same time shows whether the server has left any out.
 */
final class EventReader {
  private final Session session;
  private final HeldGrant grant;
  private final List<Attribute> attributes;
  private final List<String> names;
  private final List<Column> counts;
  private final StreamReader.EventSink sink;
  private final Omissions missing;

  EventReader(
      Session session,
      HeldGrant grant,
      List<Attribute> attributes,
      StreamReader.EventSink sink,
      Omissions missing) {
    this.session = session;
    this.grant = grant;
    this.attributes = attributes;
    this.names = attributes.stream().map(Attribute::name).toList();
    this.counts = attributes.stream().map(Column::totals).toList();
    this.sink = sink;
    this.missing = missing;
  }

  void read(long fromTick, long untilTick) {
    Opener opener = new Opener(grant.keys(), 1, grant.schema().skipTicks(), counts);
    Pieces.fetch(
        session,
        grant,
        counts.stream().map(Column::id).toList(),
        List.of(fromTick, untilTick),
        (interval, pieces, envelopes) -> {
          for (Piece piece : pieces) {
            long[] totals = new long[counts.stream().mapToInt(Column::width).sum()];
            opener
                .add(piece, envelopes, totals)
                .or(
                    () ->
                        piece.kind() == Piece.Kind.SUM
                            ? readChain(piece, totals)
                            : Optional.empty())
                .ifPresent(reason -> missing.add(piece.fromTick(), piece.untilTick(), reason));
          }
        });
  }

  private Optional<Missing.Reason> readChain(Piece piece, long[] totals) {
    Stretch chain = Objects.requireNonNull(piece.stretch());
    GrantKeys.OfEpoch epoch =
        grant.keys().epochs().stream()
            .filter(each -> each.number() == chain.epoch())
            .findAny()
            .orElseThrow();
    if (!epoch.payloadCovers().keySet().containsAll(names)) {
      return Optional.of(Missing.Reason.NOT_ENCODED);
    }
    List<ReleasedPayloadKeys> keys = names.stream().map(name -> keysOf(epoch, name)).toList();
    TickRange range = new TickRange(piece.fromTick(), piece.untilTick());
    Set<Nonce> seenInTick = new HashSet<>();
    List<Reading> ofTick = new ArrayList<>();
    long tick = range.from();
    Node after = null;
    do {
      Reply.Events page =
          session.ask(grant, new Question.Events(names, range, after), Reply.Events.class);
      for (Reply.Payloads record : page.records()) {
        if (record.tick() > tick) {
          emit(ofTick, totals);
          seenInTick.clear();
          tick = record.tick();
        }
        if (record.tick() < tick
            || tick >= range.until()
            || !seenInTick.add(record.nonce())
            || !open(record, keys, ofTick)) {
          return Optional.of(Missing.Reason.VERIFICATION_FAILED);
        }
      }
      if (after != null && after.equals(page.more())) {
        throw Session.nonsense();
      }
      after = page.more();
    } while (after != null);
    emit(ofTick, totals);
    return Arrays.stream(totals).allMatch(rest -> rest == 0)
        ? Optional.empty()
        : Optional.of(
            chain.rolledUp() ? Missing.Reason.ROLLED_UP : Missing.Reason.VERIFICATION_FAILED);
  }

  private record Reading(long timeMillis, List<@Nullable Long> values) {}

  private boolean open(Reply.Payloads record, List<ReleasedPayloadKeys> keys, List<Reading> into) {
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
      into.add(new Reading(columns.get(0).get(event).timeMillis(), values));
    }
    return true;
  }

  /** Passes on one tick's readings in time order, and takes them off the totals. */
  private void emit(List<Reading> readings, long[] totals) {
    readings.sort(Comparator.comparing(Reading::timeMillis));
    for (Reading reading : readings) {
      Map<String, @Nullable Long> values = new LinkedHashMap<>();
      int offset = 0;
      for (int i = 0; i < attributes.size(); i++) {
        Long value = reading.values().get(i);
        values.put(names.get(i), value);
        for (Term term : counts.get(i).terms()) {
          totals[offset++] -= value == null ? 0 : term.of(value, 0);
        }
      }
      sink.accept(reading.timeMillis(), values);
    }
    readings.clear();
  }

  private static ReleasedPayloadKeys keysOf(GrantKeys.OfEpoch epoch, String attribute) {
    List<Secret> cover = Objects.requireNonNull(epoch.payloadCovers().get(attribute));
    return ReleasedPayloadKeys.of(
        epoch.range().from(),
        epoch.range().until(),
        cover.stream().map(key -> Bytes.of(key.expose())).toList());
  }
}
