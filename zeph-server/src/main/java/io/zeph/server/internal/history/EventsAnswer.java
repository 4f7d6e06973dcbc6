package io.zeph.server.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.server.internal.storage.RecordSource;
import io.zeph.server.internal.storage.index.Index;
import io.zeph.server.internal.storage.index.WorkBudget;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers one page of encrypted single readings for a reader. */
final class EventsAnswer implements RecordSource.Reader {
  private static final int UNITS = 4000;
  private static final int MAX_BYTES = 600_000;
  private static final int RECORD_BYTES = 40;

  private final Annotation stream;
  private final ReaderRequest.Events asked;
  private final Index index;
  private final List<ReaderAnswer.Payloads> page = new ArrayList<>();
  private final WorkBudget budget = new WorkBudget(UNITS);
  private @Nullable Node last;
  private boolean full;

  private long bytes;

  private EventsAnswer(Annotation stream, ReaderRequest.Events asked, Index index) {
    this.stream = stream;
    this.asked = asked;
    this.index = index;
  }

  static ReaderAnswer of(
      ReaderRequest.Events asked, Annotation stream, Index index, RecordSource leaves) {
    EventsAnswer answer = new EventsAnswer(stream, asked, index);
    TickRange range = asked.range();
    Node after = asked.after();
    if (after == null || !after.isAfterBorder(range.from())) {
      leaves.read(stream.stream(), range.from(), range.until(), answer);
    } else {
      leaves.readAfter(stream.stream(), after, range.until(), answer);
    }
    return new ReaderAnswer.Events(answer.page, answer.full ? answer.last : null);
  }

  @Override
  public boolean read(CipherRecord record) {
    List<Bytes> sealed = payloadsOf(record);
    bytes += RECORD_BYTES + sealed.stream().mapToLong(each -> each.length() + Integer.BYTES).sum();
    budget.spend(WorkBudget.of(record));
    full = last != null && (budget.isSpent() || bytes > MAX_BYTES);
    if (!full) {
      last = record.head().node();
      if (!sealed.isEmpty()) {
        page.add(
            new ReaderAnswer.Payloads(
                record.epoch(), record.tail().node().tick(), last.nonce(), sealed));
      }
    }
    return !full;
  }

  private List<Bytes> payloadsOf(CipherRecord record) {
    List<String> sent =
        stream.epoch(record.epoch()).map(Annotation.Epoch::rawAttributes).orElse(List.of());
    boolean usable =
        record.payloads().size() == sent.size()
            && sent.containsAll(asked.attributes())
            && record.tail().node().tick() >= asked.range().from()
            && stream.isInEpoch(record.epoch(), record.tail().node(), record.head().node())
            && index.admits(record);
    return usable
        ? asked.attributes().stream()
            .map(name -> record.payloads().get(sent.indexOf(name)))
            .toList()
        : List.of();
  }
}
