package io.zeph.server.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.server.internal.revocation.RevocationInbox;
import io.zeph.server.internal.revocation.RevocationStore;
import io.zeph.server.internal.runtime.Effects;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.StreamMaps;
import io.zeph.server.internal.storage.RecordSource;
import io.zeph.server.internal.storage.ReportLog;
import io.zeph.server.internal.storage.SensorLog;
import io.zeph.server.internal.storage.index.Index;
import io.zeph.shared.internal.history.GrantTerms;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.SealedRequest;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.wire.Untrusted;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * A shard's part in history. Commands and requests come through the stream's partition of the
 * records topic, so whichever instance holds the stream answers, and it has read all that was sent
 * before.
 *
 * <pre>
 * record   add to the index
 * command  verify that the stream's owner signed it; store a grant, delete, or roll up
 * request  verify who asks, and that a grant or a pass covers it; answer, sealed to the reader
 * </pre>
 */
public final class History {
  /** Room for the largest record, and for the encryption of the answer. */
  private static final int MAX_ANSWER_BYTES = Topics.MAX_MESSAGE_BYTES + 1000;

  private final ServiceContext service;
  private final int partition;
  private final Effects effects;
  private final RecordSource leaves;
  private final Function<String, Optional<Annotation>> streams;
  private final Index index;
  private final GrantTable grants;
  private final EnvelopeTable envelopes;
  private final Lifecycle lifecycle;
  private final CommandHandler commands;
  private final RevocationStore revocations;
  private final RevocationInbox offered;

  public History(
      ServiceContext service,
      int partition,
      Store records,
      Store state,
      Effects effects,
      RecordSource leaves,
      ReportLog reports,
      SensorLog sensors,
      RevocationStore revocations,
      RevocationInbox offered,
      StreamMaps maps,
      Function<String, Optional<Annotation>> streams) {
    this.service = service;
    this.partition = partition;
    this.effects = effects;
    this.leaves = leaves;
    this.revocations = revocations;
    this.offered = offered;
    this.streams = streams;
    index = new Index(leaves, records, state, maps, streams);
    grants = new GrantTable(state);
    envelopes = new EnvelopeTable(records);
    lifecycle =
        new Lifecycle(
            index, envelopes, reports, sensors, state, streams, service.timing().retention());
    commands = new CommandHandler(service, streams, grants, envelopes, lifecycle, state);
  }

  /** False for a record whose time was deleted or rolled up. */
  public boolean admits(CipherRecord record) {
    return index.admits(record);
  }

  /** Takes note of a new record, which is already among the leaves. */
  public void add(CipherRecord record, long skipTicks) {
    index.add(record, skipTicks);
    lifecycle.onRecord(record);
  }

  public boolean isDeletedIn(String stream, TickRange range) {
    return index.isDeletedIn(stream, range);
  }

  /** Whether the bytes claim to be a command or a request. */
  public static boolean takes(byte[] message) {
    return SignedCommand.FORMAT.matches(message) || SealedRequest.FORMAT.matches(message);
  }

  public Optional<Rejection> handle(byte[] message, long now) {
    if (SignedCommand.FORMAT.matches(message)) {
      SignedCommand signed = SignedCommand.FORMAT.tryDecode(message).orElse(null);
      SignedCommand.Body body = signed == null ? null : Untrusted.decode(signed::body).orElse(null);
      return signed == null || body == null
          ? Optional.of(Rejection.MALFORMED)
          : commands.handle(signed, body, now);
    }
    return SealedRequest.FORMAT
        .tryDecode(message)
        .map(request -> onRequest(request, now))
        .orElse(Optional.of(Rejection.MALFORMED));
  }

  /** Forgets a stream's grants at once, and its records in the background. */
  public void erase(String stream) {
    grants.removeIf(stream, each -> true);
    lifecycle.erase(stream);
  }

  public long dueAt() {
    return index.hasWork() ? 0 : lifecycle.dueAt();
  }

  public void tick(long now) {
    lifecycle.step(now);
    index.step();
  }

  private Optional<Rejection> onRequest(SealedRequest sealed, long now) {
    Secret agreed;
    try {
      // Not cached: anybody can send a request, and could push the controllers' keys out of the
      // cache.
      agreed = service.keys().agree(sealed.reader());
    } catch (WeakKeyException e) {
      return Optional.of(Rejection.FORGED);
    }
    Optional<Optional<ReaderRequest>> opened =
        Untrusted.decode(() -> sealed.open(agreed, service.topics()));
    if (opened.isEmpty() || opened.get().isEmpty()) {
      // Without an answer, a reader with the wrong certificate would wait, and tie up an HTTP
      // thread.
      send(sealed, SealedRequest.Answer.FORMAT.encode(new SealedRequest.Answer(Bytes.EMPTY)));
      return Optional.of(opened.isEmpty() ? Rejection.MALFORMED : Rejection.FORGED);
    }
    ReaderAnswer reply = answer(sealed, opened.get().get(), now);
    byte[] answer = sealed.sealAnswer(reply, agreed, service.topics());
    if (answer.length > MAX_ANSWER_BYTES) {
      // Only a false annotation makes an answer this large. Sending it would stop the transformer.
      return Optional.of(Rejection.TOO_LARGE);
    }
    send(sealed, answer);
    return Optional.empty();
  }

  private void send(SealedRequest request, byte[] answer) {
    effects.send(service.topics().answers(), partition, request.id().hex(), answer);
    effects.requestCommit();
  }

  private ReaderAnswer answer(SealedRequest sealed, ReaderRequest request, long now) {
    long skew = service.timing().clockSkew().toMillis();
    if (request.sentAt() < now - skew || request.sentAt() > now + skew) {
      return new ReaderAnswer.Refused(ReaderAnswer.Reason.STALE);
    }
    ReaderRequest.Subject subject = request.subject();
    if (subject instanceof ReaderRequest.Revocations wanted) {
      return revocations.answer(wanted);
    }
    if (subject instanceof ReaderRequest.Offer offer) {
      offered.offer(offer.part());
      return new ReaderAnswer.Revocations(revocations.held().ids(), null);
    }
    if (subject instanceof ReaderRequest.GrantList list) {
      int shards = service.partitions().records();
      return grants.grantRefs(sealed.reader(), sealed.stream(), list.after(), partition, shards);
    }
    Optional<GrantTable.StoredGrant> stored =
        grants.find(sealed.stream(), sealed.reader(), request.grant());
    SignedCommand pass = request.pass();
    Optional<GrantTerms> terms =
        pass == null
            ? stored.map(GrantTable.StoredGrant::terms)
            : commands.verifyPass(pass, sealed.stream(), sealed.reader(), now);
    if (terms.isEmpty()) {
      return new ReaderAnswer.Refused(ReaderAnswer.Reason.NO_GRANT);
    }
    Annotation stream = streams.apply(sealed.stream()).orElseThrow();
    if (subject instanceof ReaderRequest.Keys && stored.isPresent()) {
      return new ReaderAnswer.Keys(stored.get().signed());
    }
    if (pass == null && !commands.isStillValid(stored.orElseThrow().signed())) {
      // Whoever stole the owner's key may have made it out to a reader of their own.
      return new ReaderAnswer.Refused(ReaderAnswer.Reason.NO_GRANT);
    }
    if (subject instanceof ReaderRequest.Sums sums && covers(terms.get(), sums)) {
      return SumsAnswer.of(sums, terms.get().resolution(), stream, index, envelopes);
    }
    if (subject instanceof ReaderRequest.Events events && covers(terms.get(), events)) {
      return EventsAnswer.of(events, stream, index, leaves);
    }
    return new ReaderAnswer.Refused(ReaderAnswer.Reason.OUTSIDE_GRANT);
  }

  /** The first border can lie anywhere, since a long answer can end anywhere. */
  private static boolean covers(GrantTerms terms, ReaderRequest.Sums sums) {
    List<Long> borders = sums.borders();
    return terms.range().holds(borders.get(0), borders.get(borders.size() - 1))
        && borders.stream().skip(1).allMatch(border -> border % terms.resolution() == 0)
        && Set.copyOf(terms.columns()).containsAll(sums.columns());
  }

  private static boolean covers(GrantTerms terms, ReaderRequest.Events events) {
    return terms.range().holds(events.range().from(), events.range().until())
        && terms.rawAttributes().containsAll(events.attributes());
  }
}
