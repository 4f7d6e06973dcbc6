package io.zeph.server.internal.planner;

import io.zeph.crypto.internal.identity.Identity;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.shared.internal.message.Consent;
import io.zeph.shared.internal.message.KeyReceipt;
import io.zeph.shared.internal.message.Registrant;
import io.zeph.shared.internal.plan.Demands;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A stream whose policy allows a query, with what it demands in return.
 *
 * @param reporter null unless its owner chose two-server
 */
public record Candidate(CatalogStream listing, Demands demands, @Nullable Reporter reporter) {
  /** The registered device whose reports would count. */
  public record Reporter(
      int epoch,
      Registrant device,
      Identity lightServer,
      KeyReceipt receipt,
      @Nullable Consent consent) {}

  /** What no other query may release at the same time. A round opens once, with noise too. */
  public Set<String> exclusive() {
    if (reporter == null) {
      return demands.exclusive();
    }
    Set<String> all = new HashSet<>(demands.exclusive());
    all.addAll(demands.budgets().keySet());
    return all;
  }

  /** When the reporting device took over from another that reported, or 0. */
  public long reportsFromMillis() {
    boolean reportedBefore = false;
    for (CatalogStream.Device device : listing.devices()) {
      if (reportedBefore && reporter != null && device.epoch() == reporter.epoch()) {
        return device.fromTick() * listing.tickMillis();
      }
      reportedBefore |= device.registered() != null;
    }
    return 0;
  }

  public String owner() {
    return listing.owner().name();
  }
}
