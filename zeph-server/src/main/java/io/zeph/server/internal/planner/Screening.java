package io.zeph.server.internal.planner;

import io.zeph.crypto.internal.identity.Trust;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.server.internal.message.Period;
import io.zeph.shared.internal.plan.Cells;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.OptionKind;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.Schema;
import java.time.Instant;
import java.util.IdentityHashMap;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Predicts each controller's answer to one query, from its stream's annotation. */
final class Screening {
  /** Noisy rows are never suppressed, and an exact option has no budget to bound their epsilon. */
  private static final long MAX_EPSILON_MICROS_WITHOUT_BUDGET = 10_000_000;

  /**
   * All that follows from a policy, which many streams share.
   *
   * @param named the protocol that it names, if any
   * @param rules those of the protocol under which it is screened
   */
  private record Verdict(
      Checked<Demands> demands, @Nullable Protocol named, PlannerProtocol rules) {}

  private final BoundQuery query;
  private final OutputMap map;
  private final boolean showsSmallCells;
  private final ProtocolSelector selector;

  private final Schema latest;

  private final Trust trust;
  private final Instant now;
  private final Period period;
  private final boolean repair;

  /** The end of the windows that this planning is for. Later ones are planned again. */
  private final long horizon;

  private final IdentityHashMap<Policy, Verdict> byPolicy = new IdentityHashMap<>();
  private final IdentityHashMap<CatalogStream.Equipment, Optional<Refusal>> byEquipment =
      new IdentityHashMap<>();
  private long nextValidityStart = Long.MAX_VALUE;
  private long holdsUntil = Long.MAX_VALUE;
  private boolean seenReports;

  Screening(
      PlannerContext context,
      ProtocolSelector selector,
      Period period,
      Trust trust,
      long now,
      boolean repair) {
    this.repair = repair;
    this.selector = selector;
    this.query = context.query();
    this.map = query.outputMap();
    this.showsSmallCells =
        query.disclosure().epsilonMicros() > MAX_EPSILON_MICROS_WITHOUT_BUDGET
            && !Cells.foreseenBits(map.columns(), Cells.heldByAll(map.sources(), query.schema()))
                .isEmpty();
    this.latest = context.latest();
    this.trust = trust;
    this.now = Instant.ofEpochMilli(now);
    this.period = period;
    long firstEnd = query.disclosure().windows().at(period.fromMillis()).end();
    this.horizon = Math.max(firstEnd, Math.min(now, period.untilMillis()));
  }

  Checked<Candidate> of(CatalogStream stream) {
    noteTimes(stream);
    return of(stream, stream.owner().isCurrent(trust, now));
  }

  /** The answer if the owner's certificate did or did not hold. */
  Checked<Candidate> of(CatalogStream stream, boolean certified) {
    Verdict verdict = byPolicy.computeIfAbsent(stream.policy(), this::verdictOn);
    Checked<Demands> allowed = verdict.demands();
    if (allowed.isRefused()) {
      return Checked.refuse(allowed.refusal());
    }
    if (allowed.value().leastRoster() > query.upperBound()) {
      return Checked.refuse(Refusal.FLOOR_TOO_LOW);
    }
    if (!certified) {
      return Checked.refuse(Refusal.CERTIFICATE_INVALID);
    }
    Optional<Refusal> refusal = ofTime(stream).or(() -> ofDevices(stream, allowed.value()));
    if (refusal.isPresent()) {
      return Checked.refuse(refusal.get());
    }
    CatalogStream.Device device = deviceAtHorizon(stream);
    Checked<Contribution> contribution = verdict.rules().qualify(stream, device);
    return contribution.isRefused()
        ? Checked.refuse(contribution.refusal())
        : Checked.accept(
            new Candidate(stream, allowed.value(), contribution.value(), verdict.named()));
  }

  private Verdict verdictOn(Policy policy) {
    return new Verdict(
        ofPolicy(policy),
        PolicyCheck.protocolOf(map, policy).orElse(null),
        selector.of(selector.askedBy(policy)));
  }

  /** When the first answer may change, although the catalog has not. */
  long holdsUntil() {
    return holdsUntil;
  }

  /** Whether a stream has a two-server device. */
  boolean hasSeenReports() {
    return seenReports;
  }

  private void noteTimes(CatalogStream stream) {
    noteTime(stream.owner().notBeforeMillis());
    noteTime(stream.owner().notAfterMillis());
    noteTime(stream.policy().validUntilMillis());
    for (CatalogStream.Device device : stream.devices()) {
      noteTime(device.fromTick() * stream.tickMillis());
      seenReports |= device.registered() != null;
    }
  }

  private void noteTime(long millis) {
    if (millis >= Math.min(now.toEpochMilli(), period.fromMillis())) {
      holdsUntil = Math.min(holdsUntil, millis);
    }
  }

  long nextValidityStart() {
    return nextValidityStart;
  }

  /**
   * The stream's newest device in the planned windows. A two-server plan names one device for each
   * stream, so a later replacement is noted as a reason to plan again.
   */
  private CatalogStream.Device deviceAtHorizon(CatalogStream stream) {
    CatalogStream.Device current = stream.devices().get(0);
    for (CatalogStream.Device device : stream.devices()) {
      long from = device.fromTick() * stream.tickMillis();
      if (from < horizon) {
        current = device;
      } else if (device.registered() != null || current.registered() != null) {
        nextValidityStart = Math.min(nextValidityStart, from);
      }
    }
    return current;
  }

  /**
   * Accepts only choices that the schema offers. Made-up terms could raise the floor or the noise
   * for everybody.
   */
  private Checked<Demands> ofPolicy(Policy policy) {
    for (Choice choice : PolicyCheck.choicesFor(query.disclosure().scope(), policy).values()) {
      if (map.sources().contains(choice.attribute()) && !isOffered(choice)) {
        return Checked.refuse(Refusal.OPTION_NOT_OFFERED);
      }
      if (showsSmallCells
          && choice.kind() == OptionKind.AGGREGATE
          && map.sources().contains(choice.attribute())) {
        return Checked.refuse(Refusal.NOISE_TOO_WEAK);
      }
    }
    Checked<Demands> demands = selector.screen(policy);
    boolean named =
        Condition.choosesExactTotalById(query.disclosure(), query.filter())
            || (!demands.isRefused() && demands.value().forbid(query.filter()));
    return named ? Checked.refuse(Refusal.CHOSEN_BY_ID) : demands;
  }

  private boolean isOffered(Choice choice) {
    return latest.options().stream()
        .anyMatch(
            option ->
                option.kind() == choice.kind()
                    && (!choice.kind().needsPopulation()
                        || (option.clients().contains(choice.clients())
                            && option.collusionPpm() == choice.collusionPpm()
                            && option.colluders() == choice.colluders()
                            && option.protocol() == choice.protocol()
                            && selector.of(choice.protocol()).matchesOption(choice, option))));
  }

  private Optional<Refusal> ofTime(CatalogStream stream) {
    Policy policy = stream.policy();
    if (policy.validFromMillis() >= horizon) {
      nextValidityStart = Math.min(nextValidityStart, policy.validFromMillis());
      return Optional.of(Refusal.OUTSIDE_VALIDITY);
    }
    if (policy.validUntilMillis() <= period.fromMillis()) {
      return Optional.of(Refusal.OUTSIDE_VALIDITY);
    }
    // The query ran under the owner's earlier policies, which only the controller still knows.
    long since =
        repair
            ? Math.min(
                stream.policySinceMillis(),
                stream.devices().get(0).fromTick() * stream.tickMillis())
            : stream.policySinceMillis();
    // A date in the future is from a wrong clock, so it tells nothing and the controller decides.
    return !policy.backfill() && period.untilMillis() <= since && since <= now.toEpochMilli()
        ? Optional.of(Refusal.BACKFILL_NOT_ALLOWED)
        : Optional.empty();
  }

  /** One device that sends what the query reads, at some time in the period, is enough. */
  private Optional<Refusal> ofDevices(CatalogStream stream, Demands demands) {
    Optional<Refusal> refusal = Optional.of(Refusal.SCHEMA_MISMATCH);
    long tickMillis = query.disclosure().tickMillis();
    for (int i = stream.devices().size() - 1; i >= 0 && stream.tickMillis() == tickMillis; i--) {
      CatalogStream.Device device = stream.devices().get(i);
      refusal = byEquipment.computeIfAbsent(device.equipment(), this::ofEquipment);
      if (refusal.isEmpty()
          && !demands.budgets().isEmpty()
          && !device.equipment().rawAttributes().isEmpty()) {
        refusal = Optional.of(Refusal.REVEALS_EVENT_COUNT);
      }
      if (refusal.isEmpty()
          && !device.equipment().provesCounts()
          && demands.distortions().stream().anyMatch(each -> each.shifts(map))) {
        refusal = Optional.of(Refusal.COUNTS_UNPROVED);
      }
      if (refusal.isEmpty() || device.fromTick() <= period.fromMillis() / tickMillis) {
        break;
      }
    }
    return refusal;
  }

  private Optional<Refusal> ofEquipment(CatalogStream.Equipment equipment) {
    Disclosure disclosure = query.disclosure();
    if (!equipment.rawAttributes().containsAll(disclosure.rawAttributes())
        || !disclosure.openings().stream()
            .allMatch(opening -> equipment.columns().contains(opening.column()))) {
      return Optional.of(Refusal.SCHEMA_MISMATCH);
    }
    return disclosure.noisy() && equipment.perEvent()
        ? Optional.of(Refusal.REVEALS_EVENT_COUNT)
        : Optional.empty();
  }
}
