package io.zeph.controller.internal.grant;

import io.zeph.controller.Retention;
import io.zeph.controller.internal.audit.AuditEvent;
import io.zeph.controller.internal.owner.CommandSigner;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.owner.SchemaStore;
import io.zeph.controller.internal.owner.StreamState;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.history.StorageCommand;
import io.zeph.shared.internal.history.TickRange;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Checks what an owner wants deleted or rolled up, and commands the transformer to do it. */
public final class RetentionManager {
  private final PartyContext context;
  private final SchemaStore schemas;
  private final OwnerStore owners;
  private final CommandSigner commands;

  public RetentionManager(
      PartyContext context, SchemaStore schemas, OwnerStore owners, CommandSigner commands) {
    this.context = context;
    this.schemas = schemas;
    this.owners = owners;
    this.commands = commands;
  }

  public void delete(String stream, Instant from, Instant until) {
    send(stream, new StorageCommand.Delete(past(stream, from, until, 1)));
    audit(stream, AuditEvent.of("deleted", stream).with("from", from).with("until", until));
  }

  public void deleteForGood(String stream) {
    send(stream, new StorageCommand.Delete(TickRange.ALL));
  }

  public void rollUp(String stream, Instant from, Instant until, Duration length) {
    long resolution = ticksOf(stream).resolution(length);
    send(stream, new StorageCommand.RollUp(past(stream, from, until, resolution), resolution));
    audit(
        stream,
        AuditEvent.of("rolled_up", stream)
            .with("from", from)
            .with("until", until)
            .with("resolution", GrantEvents.text(length)));
  }

  public Retention rule(String stream) {
    TickConverter ticks = ticksOf(stream);
    return context
        .ledger()
        .query(
            "SELECT roll_up_after, resolution, delete_after FROM retention WHERE stream = ?",
            row ->
                new Retention(
                    row.getLong(1) == 0 ? null : ticks.length(row.getLong(1)),
                    row.getLong(1) == 0 ? null : ticks.length(row.getLong(2)),
                    row.getLong(3) == 0 ? null : ticks.length(row.getLong(3))),
            stream)
        .stream()
        .findAny()
        .orElse(Retention.FOR_EVER);
  }

  public void setRule(String stream, Retention retention) {
    TickConverter ticks = ticksOf(stream);
    Duration rollUp = retention.rollUpAfter();
    Duration resolution = retention.resolution();
    Duration delete = retention.deleteAfter();
    if ((rollUp == null) != (resolution == null)) {
      throw new InvalidInputException("a roll-up needs both an age and a resolution");
    }
    StorageCommand.Retention keep =
        new StorageCommand.Retention(
            rollUp == null ? 0 : ticks.count("the age for roll-up", rollUp),
            resolution == null ? 1 : ticks.resolution(resolution),
            delete == null ? 0 : ticks.count("the age for deletion", delete));
    send(stream, keep);
    context
        .ledger()
        .update(
            "INSERT OR REPLACE INTO retention VALUES (?, ?, ?, ?)",
            stream,
            keep.rollUpAfter(),
            keep.resolution(),
            keep.deleteAfter());
    audit(stream, GrantEvents.retention(stream, retention));
  }

  /** A stream's rule, if it has one, for an audit trail that did not see it set. */
  public Optional<AuditEvent> past(String stream) {
    return Optional.of(rule(stream))
        .filter(rule -> !rule.equals(Retention.FOR_EVER))
        .map(rule -> GrantEvents.retention(stream, rule));
  }

  private void audit(String stream, AuditEvent event) {
    owners.audit(owners.stream(stream).owner()).add(event);
  }

  /** A slip in the year must not make the transformer drop what the device has yet to send. */
  private TickRange past(String stream, Instant from, Instant until, long resolution) {
    TickRange range = ticksOf(stream).range(from, until, resolution);
    if (until.toEpochMilli() > context.now()) {
      throw new InvalidInputException("until must not be in the future");
    }
    return range;
  }

  private void send(String name, StorageCommand command) {
    OwnedStream stream = owners.stream(name);
    commands.requireCertified(stream);
    commands.send(stream, command);
  }

  private TickConverter ticksOf(String stream) {
    StreamState state = owners.stream(stream).state();
    return new TickConverter(schemas.of(state, state.lastEpoch()));
  }
}
