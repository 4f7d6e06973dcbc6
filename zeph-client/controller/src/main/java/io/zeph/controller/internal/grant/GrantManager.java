package io.zeph.controller.internal.grant;

import io.zeph.controller.GrantInfo;
import io.zeph.controller.GrantPreview;
import io.zeph.controller.GrantPreview.Exposure;
import io.zeph.controller.GrantRequest;
import io.zeph.controller.PassInfo;
import io.zeph.controller.internal.audit.AuditEvent;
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

  /** Keep a command inside a message, and a transaction short. */
  private static final int ENVELOPES_PER_STEP = 4000;

  private static final int GRANTS_PER_STEP = 200;

  private final PartyContext context;
  private final SchemaStore schemas;
  private final OwnerStore owners;
  private final CommandSigner commands;
  private final GrantStore store;

  public GrantManager(
      PartyContext context, SchemaStore schemas, OwnerStore owners, CommandSigner commands) {
    this.context = context;
    this.schemas = schemas;
    this.owners = owners;
    this.commands = commands;
    this.store = new GrantStore(context.ledger());
  }

  public List<String> warnings(GrantRequest request) {
    return warnings(factory().require(request));
  }

  public GrantPreview preview(GrantRequest request) {
    try {
      GrantFactory.Draft draft = factory().check(request);
      List<GrantInfo> caughtUp =
          draft.grants().stream()
              .map(
                  grant ->
                      grant.releasedUntil(grant.releasableAt(lastBorder(grant, context.now()))))
              .map(this::describe)
              .toList();
      return new GrantPreview(null, caughtUp, exposures(draft));
    } catch (GrantFactory.Refused refused) {
      return new GrantPreview(refused.problem(), List.of(), List.of());
    }
  }

  /** Stores a view, unless it is stored already. {@link #release} sends its keys. */
  public void grant(GrantRequest request, boolean acceptWarnings) {
    GrantFactory.Draft draft = factory().require(request);
    if (draft.isStored()) {
      return;
    }
    List<String> warnings = warnings(draft);
    if (!warnings.isEmpty() && !acceptWarnings) {
      throw new PolicyRefusedException(
          String.join(" ", warnings) + " Accept the warnings to make the grant anyway.");
    }
    for (StoredGrant grant : draft.grants()) {
      send(grant, grant.released(), List.of());
      store.put(grant, OptionalLong.of(context.now()));
      audit("grant_made", grant);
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
    return store.ofOwner(owners.owner(owner).name()).stream().map(this::describe).toList();
  }

  /** Sends nothing, and so holds in an outage. {@link #release} sends the keys up to now. */
  public void stop(String owner, String view) {
    for (StoredGrant grant : view(owner, view)) {
      if (grant.state() == GrantInfo.State.RUNNING) {
        StoredGrant stopped = grant.stoppedAt(lastBorder(grant, context.now()));
        schedule(stopped, true);
        audit("grant_stopped", stopped);
      }
    }
  }

  /** A backup knows neither which grants were ended after it, nor which were made. */
  public void afterRestore() {
    store.due(Long.MAX_VALUE, Integer.MAX_VALUE).forEach(this::haltAfterLoss);
    owners.all().forEach(this::revokeUnknown);
  }

  /**
   * Takes over an owner's grants from another ledger. Each is signed again, so that it outlasts the
   * old certificate.
   */
  void inherit(HostedOwner owner, List<StoredGrant> grants) {
    // After a restore, only a running grant is known not to have been stopped or ended.
    boolean restored = owner.account().restoredAt() != Long.MIN_VALUE;
    for (StoredGrant grant : grants) {
      store.put(
          grant, grant.hasKeysToCome() ? OptionalLong.of(context.now()) : OptionalLong.empty());
      if (owners.stream(grant.stream()).isSuspended()) {
        if (grant.hasKeysToCome()) {
          haltAfterLoss(grant);
        }
      } else if (restored
          ? grant.state() == GrantInfo.State.RUNNING
          : grant.state() != GrantInfo.State.ENDED) {
        try {
          send(grant, grant.released(), List.of());
        } catch (InvalidInputException tooManyKeys) {
          halt(grant);
        }
      }
    }
    // The old ledger can no longer repeat a revocation that Kafka has lost.
    revokeUnknown(owner);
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

  /** An owner's grants as they stand, for an audit trail that did not see them made. */
  public List<AuditEvent> past(HostedOwner owner) {
    return store.ofOwner(owner.name()).stream()
        .map(grant -> GrantEvents.grant("grant_made", grant, ticksOf(grant)))
        .toList();
  }

  public List<PassInfo> passes(String stream) {
    return new PassStore(context.ledger()).ofStream(owners.stream(stream).name());
  }

  /** Like a grant, it holds no key for time that is still to come. */
  public String pass(String name, String readerKey) {
    OwnedStream stream = owners.stream(name);
    GrantFactory.requireConfirmed(stream);
    commands.requireCertified(stream);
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
    PassInfo pass =
        new PassInfo(
            name,
            ReaderText.formatKey(all.grantee()),
            ticksOf(all).time(present),
            Instant.ofEpochMilli(expiresAt));
    new PassStore(context.ledger()).put(pass);
    owners.audit(stream.owner()).add(GrantEvents.pass(pass));
    StorageCommand command = new StorageCommand.Pass(cut.terms(), expiresAt);
    return ReaderText.formatPass(commands.sign(stream, command, cut.sealedKeys()));
  }

  /** Returns how much work it was, and 0 if there was none. */
  private int release(StoredGrant grant, long beforeMillis) {
    if (!grant.hasKeysToCome()) {
      return 0;
    }
    OwnedStream stream = owners.stream(grant.stream());
    Schema schema = ticksOf(grant).schema();
    long resolution = grant.resolution();
    long until = grant.releasableAt(lastBorder(grant, beforeMillis));
    if (until == grant.released() || !commands.isCertified(stream)) {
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
    schedule(grant.releasedUntil(reached), reached < until);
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
      commands.send(stream, new StorageCommand.Envelopes(grant.resolution(), envelopes));
    }
    commands.send(stream, new StorageCommand.Grant(cut.terms()), cut.sealedKeys());
  }

  /** The lost ledger may have released keys up to now. */
  private void haltAfterLoss(StoredGrant grant) {
    halt(grant.with(grant.releasableAt(lastBorder(grant, context.now())), grant.state()));
  }

  private void revokeUnknown(HostedOwner owner) {
    Map<String, List<Bytes>> known =
        store.ofOwner(owner.name()).stream()
            .filter(grant -> grant.state() != GrantInfo.State.ENDED)
            .collect(
                Collectors.groupingBy(
                    StoredGrant::stream, Collectors.mapping(StoredGrant::id, Collectors.toList())));
    for (OwnedStream stream : owner.streams()) {
      commands.send(
          stream, new StorageCommand.RevokeOthers(known.getOrDefault(stream.name(), List.of())));
    }
  }

  private void halt(StoredGrant grant) {
    StoredGrant stopped = grant.stoppedAt(grant.released());
    store.put(stopped, OptionalLong.empty());
    audit("grant_stopped", stopped);
  }

  private void revoke(StoredGrant grant) {
    commands.send(
        owners.stream(grant.stream()), new StorageCommand.Revoke(grant.grantee(), grant.id()));
    StoredGrant ended = grant.with(grant.released(), GrantInfo.State.ENDED);
    store.put(ended, OptionalLong.empty());
    if (grant.state() != GrantInfo.State.ENDED) {
      audit("grant_ended", ended);
    }
  }

  private void audit(String event, StoredGrant grant) {
    owners.audit(owners.owner(grant.owner())).add(GrantEvents.grant(event, grant, ticksOf(grant)));
  }

  private GrantFactory factory() {
    return new GrantFactory(context, schemas, owners, commands);
  }

  private List<String> warnings(GrantFactory.Draft draft) {
    return exposures(draft).stream().map(CombinedExposure::warning).toList();
  }

  /** Ended grants count too, since their grantees still have the keys. */
  private List<Exposure> exposures(GrantFactory.Draft draft) {
    List<Exposure> exposures = new ArrayList<>();
    for (StoredGrant earlier : draft.earlier()) {
      draft.grants().stream()
          .filter(next -> next.stream().equals(earlier.stream()))
          .forEach(
              next -> CombinedExposure.of(next, earlier, ticksOf(next)).ifPresent(exposures::add));
    }
    return exposures;
  }

  private GrantInfo describe(StoredGrant grant) {
    OwnedStream stream = owners.stream(grant.stream());
    TickConverter ticks = ticksOf(grant);
    KeyCutter keys = new KeyCutter(stream, schemas, grant);
    TickRange range = grant.range();
    List<GrantInfo.Span> upcoming =
        keys.spans(new TickRange(grant.released(), grant.reach().until()));
    Duration window = ticks.length(grant.resolution());
    return new GrantInfo(
        grant.view(),
        grant.stream(),
        ReaderText.formatKey(grant.grantee()),
        grant.attributes(),
        ticks.time(range.from()),
        range.until() == TickRange.END ? null : ticks.time(range.until()),
        window,
        grant.raw(),
        ticks.time(grant.released()),
        grant.state(),
        keys.spans(new TickRange(range.from(), grant.released())),
        upcoming,
        upcoming.isEmpty() || !commands.isCertified(stream)
            ? null
            : upcoming.get(0).from().plus(window),
        grant.state() == GrantInfo.State.RUNNING
            ? ticks.time(grant.releasableAt(lastBorder(grant, context.now())))
            : null);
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
