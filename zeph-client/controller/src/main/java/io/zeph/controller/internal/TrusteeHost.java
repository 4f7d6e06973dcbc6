package io.zeph.controller.internal;

import io.zeph.controller.internal.ledger.Database;
import io.zeph.controller.internal.ledger.Ledger;
import io.zeph.controller.internal.trustee.Trusteeship;
import io.zeph.shared.internal.message.Names;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Set;

/**
 * A trustee, as a state machine without Kafka.
 *
 * <pre>
 * state of a plan's window   on                           next state   sends
 * open                       a part of a set              open *
 * open                       a set that fails a check     open         a refusal
 * open                       a set, before the window     open *       (once the window has begun)
 * open                       a set                        answered *   the answer
 * answered                   the same set                 answered     the same bytes
 * answered                   another set                  answered     a refusal
 *                                                         (* durable)
 * </pre>
 *
 * <p>As the light server of a two-server plan it does the same, with a round's dropouts for a set.
 * It also answers registrations, which change no state.
 */
public final class TrusteeHost extends Station<Trusteeship> {
  private TrusteeHost(Context context) {
    super(context, "trustee");
  }

  /**
   * Reads the ledger, or makes new keys in an empty one, and fences off any earlier trustee on it.
   * The caller closes the database.
   */
  public static TrusteeHost open(
      Database database, HostSettings settings, SecureRandom random, long now) {
    TrusteeHost host = new TrusteeHost(new Context(settings, new Ledger(database), random, now));
    host.write(host::state);
    return host;
  }

  /** A request in PEM for the issuer. */
  public synchronized String certificateRequest(String name) {
    return state().certificateRequest(Names.require("trustee", name));
  }

  @Override
  public Set<Integer> requestPartitions(int partitions) {
    return Set.of(0);
  }

  /**
   * A plan can list a trustee before its first start, so that reads the topic from the beginning.
   */
  @Override
  public synchronized Map<Integer, Long> positions() {
    Map<Integer, Long> positions = super.positions();
    positions.putIfAbsent(0, 0L);
    return positions;
  }

  @Override
  Trusteeship load() {
    return new Trusteeship(context);
  }
}
