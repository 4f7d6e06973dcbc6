package io.zeph.server.internal.revocation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.RevocationList;
import io.zeph.crypto.internal.identity.Revocations;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.shared.internal.revocation.Notice;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The policy manager's part in revocation. It sends each new list to the shards, the catalog and
 * all parties. Whoever was not reading then finds a summary of the lists, and asks for them.
 */
public final class RevocationPublisher {
  /** So that a party finds one in its topic, however long it was away. */
  private static final long SUMMARY_EVERY_MILLIS = Duration.ofHours(1).toMillis();

  private static final long SUMMARY_SPACING_MILLIS = 1000;

  /** Any party can ask, and a list can be long. */
  private static final long RESEND_SPACING_MILLIS = 10_000;

  /** In this order: each partition of the requests topic, the trustees' topic, and each shard. */
  private static final class Audience {
    /** The ids of the lists that go before the next summary. */
    final Set<Bytes> unsent = new HashSet<>();

    long summaryDue;
    long listsDue = Machine.NEVER;
    long nextSummaryAllowed;
    long nextResendAllowed;

    long dueAt() {
      return Math.min(summaryDue, listsDue);
    }
  }

  private final ServiceContext service;
  private final ServerOutbox outbox;
  private final RevocationStore store;
  private final RevocationInbox inbox;
  private final List<Audience> audiences;
  private long dueAt;

  public RevocationPublisher(ServiceContext service, ServerOutbox outbox, Store state) {
    this.service = service;
    this.outbox = outbox;
    this.store = new RevocationStore(service, state);
    this.inbox = new RevocationInbox(service, outbox);
    this.audiences =
        Stream.generate(Audience::new)
            .limit(service.partitions().requests() + 1L + service.partitions().records())
            .toList();
  }

  /** Returns whether there is a new list. */
  public boolean receive(Notice notice) {
    if (notice instanceof Notice.Wanted wanted
        && wanted.audience() >= 0
        && wanted.audience() < audiences.size()) {
      Audience audience = audiences.get(wanted.audience());
      audience.listsDue = Math.min(audience.listsDue, audience.nextResendAllowed);
      dueAt = Math.min(dueAt, audience.listsDue);
    }
    Revocations before = store.held();
    Optional<RevocationList> added =
        notice instanceof Notice.Part part ? store.add(part) : Optional.empty();
    added.ifPresent(list -> spread(list, before));
    return added.isPresent();
  }

  /**
   * Schedules a summary for a controller that has just announced a stream, since it may be new and
   * have seen none.
   */
  public void greet(Bytes controller) {
    Audience audience = audiences.get(service.partitions().ofController(controller));
    audience.summaryDue = Math.min(audience.summaryDue, audience.nextSummaryAllowed);
    dueAt = Math.min(dueAt, audience.summaryDue);
  }

  public long dueAt() {
    if (inbox.hasWork()) {
      return 0;
    }
    return store.held().lists().isEmpty() ? Machine.NEVER : dueAt;
  }

  /** Serves one audience in a step. */
  public void tick(long now) {
    inbox.step();
    if (dueAt() <= now) {
      IntStream.range(0, audiences.size())
          .filter(number -> audiences.get(number).dueAt() <= now)
          .findFirst()
          .ifPresent(number -> serve(number, now));
      dueAt = audiences.stream().mapToLong(Audience::dueAt).min().orElseThrow();
    }
  }

  private void spread(RevocationList list, Revocations before) {

    for (Notice.Part part : Notice.Part.of(list)) {

      CatalogEntry entry = new CatalogEntry.Revocations(part);
      outbox.toCatalog(entry.key(), CatalogEntry.FORMAT.encode(entry));
    }
    before.lists().stream()
        .filter(old -> !store.held().holds(old.id()))
        .flatMap(old -> Notice.Part.of(old).stream())
        .forEach(part -> outbox.toCatalog(new CatalogEntry.Revocations(part).key(), null));
    for (Audience audience : audiences) {
      audience.unsent.add(list.id());
      audience.summaryDue = 0;
    }
    dueAt = 0;
  }

  private void serve(int number, long now) {
    Audience audience = audiences.get(number);
    boolean asked = audience.listsDue <= now;
    store.held().lists().stream()
        .filter(list -> asked || audience.unsent.contains(list.id()))
        .forEach(list -> Notice.Part.of(list).forEach(part -> send(number, part)));
    audience.unsent.clear();
    if (asked) {
      audience.listsDue = Machine.NEVER;
      audience.nextResendAllowed = now + RESEND_SPACING_MILLIS;
    }
    send(
        number,
        Notice.Summary.signed(service.topics(), number, store.held().ids(), service.keys()));
    audience.summaryDue = now + SUMMARY_EVERY_MILLIS;
    audience.nextSummaryAllowed = now + SUMMARY_SPACING_MILLIS;
    outbox.requestCommit();
  }

  private void send(int audience, Notice notice) {
    int trustees = service.partitions().requests();
    if (audience < trustees) {
      outbox.toController(audience, Notice.FORMAT.encode(notice));
    } else if (audience == trustees) {
      outbox.toTrustees(Notice.FORMAT.encode(notice));
    } else {
      outbox.toShards(List.of(audience - trustees - 1), new ToShard.Revocations(notice));
    }
  }
}
