package io.zeph.controller.internal.owner;

import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.message.FormerMetadata;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Frozen;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that a controller keeps of a stream. It is stored encrypted.
 *
 * @param salt the root of pseudonyms and shifts, which no device gets and no new device changes
 * @param policies oldest first, and never empty
 * @param epochs oldest first, numbered from 0, and never empty
 * @param formerMetadata oldest first
 */
@Changed(in = 2, was = StreamState.StreamStateV1.class)
public record StreamState(
    String schema,
    Secret salt,
    Map<String, String> metadata,
    List<DatedPolicy> policies,
    List<Epoch> epochs,
    List<FormerMetadata> formerMetadata) {

  static final Format<StreamState> FORMAT = Format.of(FormatId.STREAM_STATE, StreamState.class);

  record StreamStateV1(
      String schema,
      Secret salt,
      Map<String, String> metadata,
      List<DatedPolicy> policies,
      List<Epoch> epochs)
      implements Frozen<StreamState> {
    @Override
    public StreamState upgrade() {
      return new StreamState(schema, salt, metadata, policies, epochs, List.of());
    }
  }

  /** A policy, the text that it was read from, and when it was set. */
  public record DatedPolicy(long since, Policy policy, String yaml) {}

  /**
   * One device's master secret, and what the device sends.
   *
   * @param reporting null unless it sends two-server reports
   * @param provesCounts whether it authenticates its counts, which the 0.1.0 SDK cannot
   */
  @Changed(in = 2, was = EpochV1.class)
  public record Epoch(
      long fromTick,
      Secret master,
      int schemaVersion,
      List<String> rawAttributes,
      boolean perEvent,
      @Nullable Reporting reporting,
      boolean provesCounts) {
    Epoch with(Reporting next) {
      return new Epoch(
          fromTick, master, schemaVersion, rawAttributes, perEvent, next, provesCounts);
    }
  }

  record EpochV1(
      long fromTick,
      Secret master,
      int schemaVersion,
      List<String> rawAttributes,
      boolean perEvent,
      @Nullable Reporting reporting)
      implements Frozen<Epoch> {
    @Override
    public Epoch upgrade() {
      return new Epoch(fromTick, master, schemaVersion, rawAttributes, perEvent, reporting, false);
    }
  }

  /**
   * What a device reports, in the rounds between the two times, and who opens their totals.
   *
   * @param lapsesAtMillis of a replaced device, when the last consent expires that was signed
   *     without its border; else 0. The device may go on, and its rounds open until then.
   */
  @Changed(in = 2, was = ReportingV1.class)
  public record Reporting(
      ReportTerms terms,
      String lightServerName,
      PublicKeys lightServer,
      long fromMillis,
      long untilMillis,
      long lapsesAtMillis) {
    /** The choices of the terms that a policy makes too, if it accepts the two servers. */
    List<Choice> allowedBy(Policy policy) {
      boolean accepted =
          policy.trustees().contains(lightServerName)
              && policy.recipient() == null
              && (policy.service() == null || policy.service().equals(terms.service()));
      return accepted
          ? terms.choices().stream().filter(policy.choices()::contains).toList()
          : List.of();
    }

    /** The time until which a replaced device's reports of some attribute can be opened. */
    long lingersUntil(Collection<String> attributes) {
      return Collections.disjoint(terms.attributes(), attributes) ? 0 : lapsesAtMillis;
    }

    Reporting lapsingAt(long millis) {
      return new Reporting(
          terms,
          lightServerName,
          lightServer,
          fromMillis,
          untilMillis,
          Math.min(millis, untilMillis));
    }
  }

  record ReportingV1(
      ReportTerms terms,
      String lightServerName,
      PublicKeys lightServer,
      long fromMillis,
      long untilMillis)
      implements Frozen<Reporting> {
    @Override
    public Reporting upgrade() {
      return new Reporting(terms, lightServerName, lightServer, fromMillis, untilMillis, 0);
    }
  }

  /** A time in which a light server keeps a budget. */
  public record Lease(PublicKeys lightServer, Window time) {}

  public DatedPolicy policy() {
    return policies.get(policies.size() - 1);
  }

  public Map<String, String> metadataAt(long millis) {
    return FormerMetadata.inForce(formerMetadata, metadata, millis);
  }

  /** Until when a light server may open some attribute from a device before an epoch's, or 0. */
  public long reportedBeforeUntil(int epoch, Collection<String> attributes) {
    long until = 0;
    for (Epoch earlier : epochs.subList(0, epoch)) {
      Reporting reporting = earlier.reporting();
      until = reporting == null ? until : Math.max(until, reporting.lingersUntil(attributes));
    }
    return until;
  }

  public int lastEpoch() {
    return epochs.size() - 1;
  }

  /**
   * The policies that must all allow data from an instant on: the one in force then and every later
   * one. So tightening applies at once, and loosening only to later data. Empty if the data is
   * older than all consent.
   */
  public List<DatedPolicy> policiesOver(long millis) {
    for (int i = policies.size() - 1; i >= 0; i--) {
      if (policies.get(i).since() <= millis || policies.get(i).policy().backfill()) {
        return policies.subList(i, policies.size());
      }
    }
    return List.of();
  }

  /** Since when every policy has allowed as much of a device's reports as the current one does. */
  long consentFrom(Reporting reporting) {
    Policy current = policy().policy();
    List<Choice> kept =
        reporting.terms().choices().stream().filter(current.choices()::contains).toList();
    long from = policy().since();
    long neededUntil = current.validUntilMillis();
    for (int i = policies.size() - 1; i >= 0; i--) {
      Policy then = policies.get(i).policy();
      if (!reporting.allowedBy(then).containsAll(kept)
          || then.validFromMillis() > current.validFromMillis()
          || then.validUntilMillis() < neededUntil) {
        break;
      }
      from = then.backfill() ? 0 : policies.get(i).since();
      // The policy before has its say on every round that began under it, and on no later one.
      neededUntil =
          Math.min(neededUntil, policies.get(i).since() + reporting.terms().roundMillis());
    }
    return from;
  }

  /** Whether an epoch exists and holds all of the ticks {@code [fromTick, untilTick)}. */
  public boolean epochHolds(int number, long fromTick, long untilTick) {
    return number >= 0
        && number <= lastEpoch()
        && epochs.get(number).fromTick() <= fromTick
        && (number == lastEpoch() || untilTick <= epochs.get(number + 1).fromTick());
  }

  /** Whether the policy has a shift or two-server terms that the newest device cannot serve. */
  public boolean needsNewCredentials(List<Identity> trustees) {
    Policy policy = policy().policy();
    if (!epochs.get(lastEpoch()).provesCounts()
        && policy.choices().stream().anyMatch(each -> each.limits().shift() != 0)) {
      return true;
    }
    List<Choice> wanted =
        policy.choices().stream().filter(each -> each.protocol() == Protocol.TWO_SERVER).toList();
    Reporting reporting = epochs.get(lastEpoch()).reporting();
    if (reporting == null) {
      return !wanted.isEmpty();
    }
    return !Set.copyOf(wanted).equals(Set.copyOf(reporting.terms().choices()))
        || !policy.trustees().get(0).equals(reporting.lightServerName())
        || trustees.stream().noneMatch(each -> each.keys().equals(reporting.lightServer()))
        || policy.validUntilMillis() != reporting.untilMillis();
  }

  public List<Lease> leasesOf(AttributeBudget allowance) {
    List<Lease> leases = new ArrayList<>();
    for (int number = 0; number <= lastEpoch() && schema.equals(allowance.schema()); number++) {
      Reporting reporting = epochs.get(number).reporting();
      if (reporting != null
          && reporting
              .terms()
              .choice(allowance.attribute())
              .filter(choice -> choice.budget() != null)
              .isPresent()) {
        long replacedAt =
            number == lastEpoch()
                ? Long.MAX_VALUE
                : Math.max(
                    reporting.lapsesAtMillis(),
                    epochs.get(number + 1).fromTick() * reporting.terms().tickMillis());
        leases.add(
            new Lease(
                reporting.lightServer(),
                new Window(reporting.fromMillis(), Math.min(replacedAt, reporting.untilMillis()))));
      }
    }
    return leases;
  }

  StreamState withPolicy(Policy policy, String yaml, long now) {
    // Consent to backfill replaces all that came before it.
    List<DatedPolicy> history = new ArrayList<>(policy.backfill() ? List.of() : policies);
    history.add(new DatedPolicy(Math.max(now, policy().since()), policy, yaml));
    return new StreamState(schema, salt, metadata, List.copyOf(history), epochs, formerMetadata);
  }

  StreamState withMetadata(Map<String, String> values, long now) {
    if (values.equals(metadata)) {
      return this;
    }
    List<FormerMetadata> former = new ArrayList<>(formerMetadata);
    // Values that were never in force leave no trace.
    if (former.isEmpty() || former.get(former.size() - 1).untilMillis() < now) {
      former.add(new FormerMetadata(now, metadata));
    }
    return new StreamState(schema, salt, Map.copyOf(values), policies, epochs, List.copyOf(former));
  }

  StreamState withEpoch(Epoch epoch) {
    List<Epoch> all = new ArrayList<>(epochs);
    all.add(epoch);
    return new StreamState(schema, salt, metadata, policies, List.copyOf(all), formerMetadata);
  }

  StreamState withLastReporting(Reporting reporting) {
    List<Epoch> all = new ArrayList<>(epochs);
    all.set(lastEpoch(), epochs.get(lastEpoch()).with(reporting));
    return new StreamState(schema, salt, metadata, policies, List.copyOf(all), formerMetadata);
  }
}
