package io.zeph.server.internal.protocol.twoserver;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.server.internal.message.ReportingDevice;
import io.zeph.server.internal.planner.Contribution;
import io.zeph.shared.internal.message.Consent;
import io.zeph.shared.internal.message.KeyReceipt;
import io.zeph.shared.internal.message.Registrant;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Demands;
import java.util.HashSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A stream that takes part by the reports of one registered device. */
record DeviceReports(
    int epoch,
    Registrant device,
    Identity lightServer,
    KeyReceipt receipt,
    @Nullable Consent consent)
    implements Contribution {
  /** A report opens only once, even with noise. */
  @Override
  public Set<String> exclusive(Demands demands) {
    Set<String> all = new HashSet<>(demands.exclusive());
    all.addAll(demands.budgets().keySet());
    return all;
  }

  /** A light server keeps budgets by owner, and lets each pay for one stream at a time. */
  @Override
  public boolean isChargedPerOwner() {
    return true;
  }

  @Override
  public OptionalLong consentFrom(Set<String> attributes, long now) {
    return OptionalLong.of(
        consent == null
                || !consent.attributes().containsAll(attributes)
                || consent.span().expiresMillis() <= now
            ? Long.MAX_VALUE
            : consent.span().fromMillis());
  }

  @Override
  public RosterEntry rosterEntry(CatalogStream stream, boolean counted) {
    return new RosterEntry(
        stream.id(), stream.owner().certificate(), counted, device, consent, null);
  }

  @Override
  public Optional<ReportingDevice> reportingDevice() {
    Bytes consentId =
        consent == null ? Bytes.EMPTY : consent.id(receipt.registration(), receipt.lightServer());
    return Optional.of(
        new ReportingDevice(
            epoch, receipt.commitment(), receipt.offset(), receipt.registration(), consentId));
  }

  @Override
  public Optional<Bytes> keyId() {
    return Optional.of(receipt.registration());
  }

  /** When this device took over from another of the stream that reported, or 0. */
  long tookOverAt(CatalogStream stream) {
    boolean reportedBefore = false;
    for (CatalogStream.Device each : stream.devices()) {
      if (reportedBefore && each.epoch() == epoch) {
        return each.fromTick() * stream.tickMillis();
      }
      reportedBefore |= each.registered() != null;
    }
    return 0;
  }
}
