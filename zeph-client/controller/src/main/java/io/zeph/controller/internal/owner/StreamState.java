package io.zeph.controller.internal.owner;

import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.message.FormerMetadata;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Frozen;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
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
   * @param inherited whether it came from another ledger, in which case this one releases none of
   *     its time
   */
  @Changed(in = 2, was = EpochV1.class)
  public record Epoch(
      long fromTick,
      Secret master,
      int schemaVersion,
      List<String> rawAttributes,
      boolean perEvent,
      @Nullable Reporting reporting,
      boolean provesCounts,
      boolean inherited) {
    public Epoch with(Reporting next) {
      return new Epoch(
          fromTick, master, schemaVersion, rawAttributes, perEvent, next, provesCounts, inherited);
    }

    /** This epoch in another ledger, which has its own numbers for the schema's versions. */
    Epoch asInherited(int version) {
      return new Epoch(
          fromTick, master, version, rawAttributes, perEvent, reporting, provesCounts, true);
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
      return new Epoch(
          fromTick, master, schemaVersion, rawAttributes, perEvent, reporting, false, false);
    }
  }

  /**
   * What a device reports, in the rounds between the two times, and who opens their totals.
   *
   * @param lapsesAtMillis 0 unless the device was replaced. Then it is when the last consent
   *     expires that was signed before the replacement. Until then the old device may go on
   *     reporting, and its rounds can still open.
   */
  @Changed(in = 2, was = ReportingV1.class)
  public record Reporting(
      ReportTerms terms,
      String lightServerName,
      PublicKeys lightServer,
      long fromMillis,
      long untilMillis,
      long lapsesAtMillis) {

    /** The time until which a replaced device's reports of some attribute can be opened. */
    public long lingersUntil(Collection<String> attributes) {
      return Collections.disjoint(terms.attributes(), attributes) ? 0 : lapsesAtMillis;
    }

    public Reporting lapsingAt(long millis) {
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

  /** A time in which a light server, and not this controller, accounts for a budget. */
  public record Lease(PublicKeys lightServer, Window time) {}

  public DatedPolicy policy() {
    return policies.get(policies.size() - 1);
  }

  /** Since when the policy has had its present terms, however often its text was saved again. */
  long unchangedSince() {
    int first = policies.size() - 1;
    while (first > 0 && policies.get(first - 1).policy().equals(policy().policy())) {
      first--;
    }
    return policies.get(first).since();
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
        return i == 0 ? policies : policies.subList(i, policies.size());
      }
    }
    return List.of();
  }

  /** Whether an epoch exists and holds all of the ticks {@code [fromTick, untilTick)}. */
  public boolean epochHolds(int number, long fromTick, long untilTick) {
    return number >= 0
        && number <= lastEpoch()
        && epochs.get(number).fromTick() <= fromTick
        && (number == lastEpoch() || untilTick <= epochs.get(number + 1).fromTick());
  }

  /**
   * Whether the policy has a shift, and the newest device cannot prove the counts that it needs.
   */
  public boolean lacksProvedCounts() {
    return !epochs.get(lastEpoch()).provesCounts()
        && policy().policy().choices().stream().anyMatch(each -> each.limits().shift() != 0);
  }

  public List<Lease> leasesOf(AttributeBudget budget) {
    List<Lease> leases = new ArrayList<>();
    for (int number = 0; number <= lastEpoch() && schema.equals(budget.schema()); number++) {
      Reporting reporting = epochs.get(number).reporting();
      if (reporting != null
          && reporting
              .terms()
              .choice(budget.attribute())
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

  public StreamState withLastReporting(Reporting reporting) {
    List<Epoch> all = new ArrayList<>(epochs);
    all.set(lastEpoch(), epochs.get(lastEpoch()).with(reporting));
    return new StreamState(schema, salt, metadata, policies, List.copyOf(all), formerMetadata);
  }
}
