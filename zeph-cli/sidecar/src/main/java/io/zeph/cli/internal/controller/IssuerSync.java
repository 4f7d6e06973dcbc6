package io.zeph.cli.internal.controller;

import io.zeph.cli.internal.config.Setting;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.cli.internal.http.Batch;
import io.zeph.cli.internal.identity.IssuerApi;
import io.zeph.cli.internal.identity.IssuerClient;
import io.zeph.cli.internal.terminal.SafeText;
import io.zeph.controller.FleetControl;
import io.zeph.controller.ProtocolParty;
import io.zeph.shared.ZephException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches the issuer service's revocation lists, and has owners' certificates renewed. One thread
 * runs it, and any may ask for its warning.
 */
final class IssuerSync implements Runnable {
  static final Setting<Duration> POLL_INTERVAL = Setting.duration("issuer.pollInterval");

  private static final Logger LOG = LoggerFactory.getLogger(IssuerSync.class);

  private final IssuerClient issuer;
  private final ProtocolParty party;
  private final @Nullable FleetControl owners;
  private String knownList = "";
  private volatile @Nullable String warning;

  private IssuerSync(IssuerClient issuer, ProtocolParty party, @Nullable FleetControl owners) {
    this.issuer = issuer;
    this.party = party;
    this.owners = owners;
  }

  /**
   * Polls until the daemon stops, and returns what to ask for a warning.
   *
   * @param issuer null if there is no service
   * @param owners null for a trustee
   */
  static Supplier<Optional<String>> start(
      Daemon daemon,
      Settings settings,
      @Nullable IssuerClient issuer,
      ProtocolParty party,
      @Nullable FleetControl owners) {
    if (issuer == null) {
      return Optional::empty;
    }
    IssuerSync sync = new IssuerSync(issuer, party, owners);
    daemon.every(settings.find(POLL_INTERVAL).orElse(Duration.ofMinutes(1)), sync);
    return () -> Optional.ofNullable(sync.warning);
  }

  @Override
  public void run() {
    if (party.health().outage() != null) {
      return; // It can store nothing now, and its health says why.
    }
    try {
      fetchList();
      warning = owners == null ? null : renew(owners);
    } catch (ZephException e) {
      warning = "certificates and revocations are not kept current: " + e.getMessage();
    }
  }

  private void fetchList() {
    IssuerApi.CurrentList list = issuer.revocations(knownList);
    if (list.pem() != null) {
      party.addRevocationList(list.pem());
      knownList = list.id();
    }
  }

  /** Returns a warning if some were refused. Health is public, so only the log names an owner. */
  private @Nullable String renew(FleetControl fleet) {
    List<String> refusals = new ArrayList<>();
    for (NavigableMap<String, String> due = fleet.certificatesToRenew("", Batch.MAX_ITEMS);
        !due.isEmpty();
        due = fleet.certificatesToRenew(due.lastKey(), Batch.MAX_ITEMS)) {
      Iterator<String> names = due.keySet().iterator();
      for (SignUp.Certified result : SignUp.install(fleet, issuer.renew(due.values()))) {
        String name = names.next();
        if (result.error() != null) {
          refusals.add(name + ": " + result.error().message());
        }
      }
    }
    if (refusals.isEmpty()) {
      return null;
    }
    String problem = refusals.size() + " owner(s) cannot be renewed; the log names the first";
    if (!problem.equals(warning)) {
      LOG.warn("Cannot renew {}", SafeText.of(refusals.get(0)));
    }
    return problem;
  }
}
