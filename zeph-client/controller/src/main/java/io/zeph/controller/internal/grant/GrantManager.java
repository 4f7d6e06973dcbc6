package io.zeph.controller.internal.grant;

import io.zeph.controller.GrantInfo;
import io.zeph.controller.GrantRequest;
import io.zeph.controller.PassInfo;
import io.zeph.controller.internal.owner.CommandSigner;
import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.owner.SchemaStore;
import io.zeph.controller.internal.owner.StreamState;
import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.internal.history.GrantTerms;
import io.zeph.shared.internal.history.KeyEnvelope;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.history.StorageCommand;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Suggestions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/**
 * Makes and ends grants. A key is released only once its time is past, in a wider version of the
 * same grant each time. So a grant that is stopped opens nothing later, even with the server's
 * help.
 *
 * <pre>
 * RUNNING   time passes       RUNNING, or COMPLETE at its end   envelopes, then the grant
 * RUNNING   stop              STOPPED                           the keys up to then
 * RUNNING   a restore         STOPPED
 * any       end               ENDED                             a revocation
 * </pre>
 */
public final class GrantManager {
  private static final long LEAST_STEP_MILLIS = Duration.ofMinutes(1).toMillis();
  private static final long PASS_MILLIS = Duration.ofHours(12).toMillis();

  /** Keep an order inside a message, and a transaction short. */
  private static final int ENVELOPES_PER_STEP = 4000;

  private static final int GRANTS_PER_STEP = 200;

  private final PartyContext context;
  private final SchemaStore schemas;
  private final OwnerStore owners;
  private final CommandSigner orders;
  private final GrantStore store;

  public GrantManager(
      PartyContext context, SchemaStore schemas, OwnerStore owners, CommandSigner orders) {
    this.context = context;
    this.schemas = schemas;
    this.owners = owners;
    this.orders = orders;
    this.store = new GrantStore(context.ledger());
  }

  public List<String> warnings(GrantRequest request) {
    return warnings(request.owner(), drafts(request));
  }

  /** Stores a view. {@link #release} sends its keys. */
  public void grant(GrantRequest request, boolean acceptWarnings) {
    List<StoredGrant> drafts = drafts(request);
    List<String> warnings = warnings(request.owner(), drafts);
    if (!warnings.isEmpty() && !acceptWarnings) {
      throw new PolicyRefusedException(
          String.join(" ", warnings) + " Accept the warnings to make the grant anyway.");
    }
    for (StoredGrant grant : drafts) {
      OwnedStream stream = owners.stream(grant.stream());
      // Finds keys that are too many for a message, before anything is stored.
      new KeyCutter(stream, schemas, grant).cut(grant.range().until(), context.random());
    }
    for (StoredGrant grant : drafts) {
      send(grant, grant.released(), List.of());
      store.put(grant, OptionalLong.of(context.now()));
    }
  }

  /** Sends some of a view's keys for the time before an instant. False if none was left. */
  public boolean release(String owner, String view, long beforeMillis) {
    return view(owner, view).stream().anyMatch(grant -> release(grant, beforeMillis) > 0);
  }

  /** Sends a bounded part of the keys whose time has passed. */
  public void releaseDue() {
    int work = 0;
    for (StoredGrant grant : store.due(context.now(), GRANTS_PER_STEP)) {
      if (work < ENVELOPES_PER_STEP) {
        work += release(grant, context.now());
      }
    }
  }

  public List<GrantInfo> list(String owner) {
    return store.ofOwner(owners.owner(owner).name()).stream()
        .map(grant -> grant.info(ticksOf(grant)))
        .toList();
  }

  /** Sends nothing, and so holds in an outage. {@link #release} sends the keys up to now. */
  public void stop(String owner, String view) {
    for (StoredGrant grant : view(owner, view)) {
      if (grant.state() == GrantInfo.State.RUNNING) {
        schedule(grant.stoppedAt(lastBorder(grant, context.now())), true);
      }
    }
  }

  /** A backup knows neither which grants were ended after it, nor which were made. */
  public void afterRestore() {
    for (StoredGrant grant : store.due(Long.MAX_VALUE, Integer.MAX_VALUE)) {
      // The lost ledger may have released keys up to now.
      long reach = Math.min(grant.range().until(), lastBorder(grant, context.now()));
      halt(grant.with(Math.max(grant.released(), reach), grant.state()));
    }
    for (HostedOwner owner : owners.all()) {
      Map<String, List<Bytes>> known =
          store.ofOwner(owner.name()).stream()
              .filter(grant -> grant.state() != GrantInfo.State.ENDED)
              .collect(
                  Collectors.groupingBy(
                      StoredGrant::stream,
                      Collectors.mapping(StoredGrant::id, Collectors.toList())));
      for (OwnedStream stream : owner.streams()) {
        orders.send(
            stream, new StorageCommand.RevokeOthers(known.getOrDefault(stream.name(), List.of())));
      }
    }
  }

  /** It needs no valid certificate, so that an owner can always take access away. */
  public void end(String owner, String view) {
    view(owner, view).forEach(this::revoke);
  }

  public void endAll(OwnedStream stream) {
    store.ofOwner(stream.owner().name()).stream()
        .filter(grant -> grant.stream().equals(stream.name()))
        .forEach(this::revoke);
  }

  public List<PassInfo> passes(String stream) {
    return new PassStore(context.ledger()).ofStream(owners.stream(stream).name());
  }

  /** Like a grant, it holds no key for time that is still to come. */
  public String pass(String name, String readerKey) {
    OwnedStream stream = owners.stream(name);
    requireConfirmed(stream);
    orders.requireHeard(stream);
    Schema schema = schemas.of(stream.state(), stream.state().lastEpoch());
    StoredGrant all =
        new StoredGrant(
            GrantFactory.newId(context.random()),
            stream.owner().name(),
            "pass",
            name,
            GrantFactory.usableKey(readerKey, context.random()),
            schema.attributes().stream().map(Attribute::name).toList(),
            TickRange.ALL,
            1,
            true,
            0,
            GrantInfo.State.COMPLETE);
    long present = lastBorder(all, context.now());
    KeyCutter.Cut cut = new KeyCutter(stream, schemas, all).cut(present, context.random());
    long expiresAt = context.now() + PASS_MILLIS;
    new PassStore(context.ledger())
        .put(
            new PassInfo(
                name,
                ReaderText.formatKey(all.grantee()),
                ticksOf(all).time(present),
                Instant.ofEpochMilli(expiresAt)));
    StorageCommand order = new StorageCommand.Pass(cut.terms(), expiresAt);
    return ReaderText.formatPass(orders.sign(stream, order, cut.sealedKeys()));
  }

  /** Returns how much work it was, and 0 if there was none. */
  private int release(StoredGrant grant, long beforeMillis) {
    if (!grant.hasKeysToCome()) {
      return 0;
    }
    OwnedStream stream = owners.stream(grant.stream());
    Schema schema = ticksOf(grant).schema();
    long resolution = grant.resolution();
    long past = lastBorder(grant, beforeMillis);
    long until = Math.max(grant.released(), Math.min(grant.range().until(), past));
    if (until == grant.released() || !orders.isHeard(stream)) {
      schedule(grant, false);
      return 0;
    }
    List<KeyEnvelope> envelopes = List.of();
    long reached = until;
    if (resolution > 1) {
      long windows = ENVELOPES_PER_STEP / schema.columnsOf(grant.attributes()).size();
      reached = Math.min(until, grant.released() + Math.max(1, windows) * resolution);
      envelopes =
          new KeyCutter(stream, schemas, grant).envelopes(new TickRange(grant.released(), reached));
    }
    try {
      send(grant, reached, envelopes);
    } catch (InvalidInputException tooManyKeys) {
      // New devices have made it outgrow a message, which must not stop the host.
      halt(grant);
      return 0;
    }
    boolean done = reached == grant.range().until() && grant.state() == GrantInfo.State.RUNNING;
    schedule(grant.with(reached, done ? GrantInfo.State.COMPLETE : grant.state()), reached < until);
    return 1 + envelopes.size();
  }

  private long lastBorder(StoredGrant grant, long millis) {
    return millis / ticksOf(grant).schema().tickMillis() / grant.resolution() * grant.resolution();
  }

  private void schedule(StoredGrant grant, boolean behind) {
    long nextWindowEnds = ticksOf(grant).time(grant.released() + grant.resolution()).toEpochMilli();
    long dueAt =
        behind ? context.now() : Math.max(nextWindowEnds, context.now() + LEAST_STEP_MILLIS);
    store.put(grant, grant.hasKeysToCome() ? OptionalLong.of(dueAt) : OptionalLong.empty());
  }

  private void send(StoredGrant grant, long untilTick, List<KeyEnvelope> envelopes) {
    OwnedStream stream = owners.stream(grant.stream());
    KeyCutter.Cut cut = new KeyCutter(stream, schemas, grant).cut(untilTick, context.random());
    if (!envelopes.isEmpty()) {
      orders.send(stream, new StorageCommand.Envelopes(grant.resolution(), envelopes));
    }
    orders.send(stream, new StorageCommand.Grant(cut.terms()), cut.sealedKeys());
  }

  private void halt(StoredGrant grant) {
    store.put(grant.stoppedAt(grant.released()), OptionalLong.empty());
  }

  private void revoke(StoredGrant grant) {
    orders.send(
        owners.stream(grant.stream()), new StorageCommand.Revoke(grant.grantee(), grant.id()));
    store.put(grant.with(grant.released(), GrantInfo.State.ENDED), OptionalLong.empty());
  }

  private List<StoredGrant> drafts(GrantRequest request) {
    List<StoredGrant> drafts = GrantFactory.of(request, owners, schemas, context);
    if (!store.ofView(request.owner(), request.view()).isEmpty()) {
      throw new InvalidInputException(
          "there is a view " + Suggestions.quote(request.view()) + " already; choose another name");
    }
    List<String> held =
        store.ofOwner(request.owner()).stream()
            .filter(grant -> grant.state() != GrantInfo.State.ENDED)
            .map(StoredGrant::stream)
            .toList();
    for (StoredGrant draft : drafts) {
      if (Collections.frequency(held, draft.stream()) >= GrantTerms.MAX_PER_STREAM) {
        throw new InvalidInputException(
            "the stream %s has %d grants already; end one first"
                .formatted(Suggestions.quote(draft.stream()), GrantTerms.MAX_PER_STREAM));
      }
    }
    drafts.forEach(draft -> requireConfirmed(owners.stream(draft.stream())));
    orders.requireHeard(owners.stream(drafts.get(0).stream()));
    return drafts;
  }

  private static void requireConfirmed(OwnedStream stream) {
    if (stream.isSuspended()) {
      throw new PolicyRefusedException(
          "the stream %s is suspended after a restore: confirm its policy and device first"
              .formatted(Suggestions.quote(stream.name())));
    }
  }

  /** Ended grants count too, since their grantees still have the keys. */
  private List<String> warnings(String owner, List<StoredGrant> drafts) {
    List<String> warnings = new ArrayList<>();
    for (StoredGrant earlier : store.ofOwner(owner)) {
      drafts.stream()
          .filter(next -> next.stream().equals(earlier.stream()))
          .forEach(
              next -> CombinedExposure.of(next, earlier, ticksOf(next)).ifPresent(warnings::add));
    }
    return warnings;
  }

  private List<StoredGrant> view(String owner, String view) {
    List<StoredGrant> found = store.ofView(owners.owner(owner).name(), view);
    if (found.isEmpty()) {
      List<String> known = store.ofOwner(owner).stream().map(StoredGrant::view).distinct().toList();
      throw new InvalidInputException(Suggestions.unknown("view", view, known));
    }
    return found;
  }

  private TickConverter ticksOf(StoredGrant grant) {
    StreamState state = owners.stream(grant.stream()).state();
    return new TickConverter(schemas.of(state, state.lastEpoch()));
  }
}
