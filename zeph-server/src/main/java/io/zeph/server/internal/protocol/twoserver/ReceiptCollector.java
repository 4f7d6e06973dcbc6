package io.zeph.server.internal.protocol.twoserver;

import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.server.internal.manager.StoredCatalog;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.shared.internal.message.KeyReceipt;
import io.zeph.shared.internal.message.SignedAnnotation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;

/**
 * Sends each two-server device's registration to its light server, again and again until a receipt
 * comes back.
 */
final class ReceiptCollector {
  private static final long FIRST_RETRY_MILLIS = Duration.ofMinutes(1).toMillis();
  private static final long LONGEST_RETRY_MILLIS = Duration.ofHours(6).toMillis();
  private static final int STREAMS_PER_STEP = 1000;

  private record Retry(long at, long pause, String stream) {}

  private final ServerOutbox outbox;
  private final Catalog catalog;
  private final StoredCatalog store;
  private final PriorityQueue<Retry> retries =
      new PriorityQueue<>(Comparator.comparingLong(Retry::at));
  private final Set<String> waiting = new HashSet<>();

  ReceiptCollector(ServerOutbox outbox, StoredCatalog store) {
    this.outbox = outbox;
    this.catalog = store.catalog();
    this.store = store;
    // A restart may have brought the light server's certificate.
    catalog
        .schemas()
        .forEach(
            schema ->
                catalog.streamsOf(schema.name()).stream()
                    .map(CatalogStream::id)
                    .filter(this::lacksReceipt)
                    .forEach(stream -> retry(stream, 0, FIRST_RETRY_MILLIS / 2)));
  }

  void onAnnotation(String stream, long now) {
    if (ask(stream)) {
      retry(stream, now + FIRST_RETRY_MILLIS, FIRST_RETRY_MILLIS);
    }
  }

  /** The stream's receipts with this one, unless no device of the stream awaits it. */
  Optional<CatalogEntry.Receipts> accept(KeyReceipt receipt) {
    CatalogStream stream = catalog.stream(receipt.stream()).orElse(null);
    if (stream == null
        || stream.registrations().stream()
            .noneMatch(
                each ->
                    each.isAnsweredBy(receipt) && catalog.receipt(stream.id(), each).isEmpty())) {
      return Optional.empty();
    }
    List<KeyReceipt> receipts = new ArrayList<>(List.of(receipt));
    stream
        .registrations()
        .forEach(each -> catalog.receipt(stream.id(), each).ifPresent(receipts::add));
    return Optional.of(new CatalogEntry.Receipts(stream.id(), receipts));
  }

  long dueAt() {
    return retries.isEmpty() ? Machine.NEVER : retries.element().at();
  }

  void tick(long now) {
    for (int asked = 0; asked < STREAMS_PER_STEP && dueAt() <= now; asked++) {
      Retry due = retries.remove();
      waiting.remove(due.stream());
      if (ask(due.stream())) {
        long pause = Math.min(LONGEST_RETRY_MILLIS, 2 * due.pause());
        retry(due.stream(), now + pause, pause);
      }
    }
  }

  private void retry(String stream, long at, long pause) {
    if (waiting.add(stream)) {
      retries.add(new Retry(at, pause, stream));
    }
  }

  /** Returns whether there was anything to ask. */
  private boolean ask(String stream) {
    boolean lacking = lacksReceipt(stream);
    if (lacking
        && store.get(CatalogEntry.Enrolled.keyOf(stream)).orElseThrow()
            instanceof CatalogEntry.Enrolled enrolled) {
      outbox.toTrustees(SignedAnnotation.FORMAT.encode(enrolled.signed()));
    }
    return lacking;
  }

  private boolean lacksReceipt(String stream) {
    return catalog.stream(stream).stream()
        .flatMap(found -> found.registrations().stream())
        .anyMatch(each -> catalog.receipt(stream, each).isEmpty());
  }
}
