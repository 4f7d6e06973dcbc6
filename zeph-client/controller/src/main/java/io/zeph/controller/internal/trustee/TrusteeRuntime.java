package io.zeph.controller.internal.trustee;

import io.zeph.controller.internal.trustee.core.AnswerLog;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.party.internal.journal.JournalLog;
import io.zeph.party.internal.journal.Recovery;
import io.zeph.party.internal.journal.Tenants;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyRuntime;
import io.zeph.party.internal.runtime.PartySettings;
import io.zeph.shared.internal.text.Names;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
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
public final class TrusteeRuntime extends PartyRuntime<TrusteeState> {
  public static final String ROLE = "trustee";

  private TrusteeRuntime(PartyContext context, JournalLog journal) {
    super(
        context, ROLE, journal, Tenants.NONE, () -> Optional.of(AnswerLog.keysOf(context).seed()));
  }

  /**
   * Reads the ledger and catches up, or makes new keys in an empty one, and fences off any earlier
   * trustee on it. The caller closes the database.
   */
  public static TrusteeRuntime open(
      Database database,
      PartySettings settings,
      JournalLog journal,
      SecureRandom random,
      long now) {
    TrusteeRuntime trustee =
        new TrusteeRuntime(new PartyContext(settings, new Ledger(database), random, now), journal);
    trustee.write(trustee::state);
    return trustee;
  }

  /**
   * A request in PEM without opening the trustee, which needs its journal. It makes the keys if
   * there are none.
   */
  public static String certificateRequest(
      Database database, PartySettings settings, SecureRandom random, long now, String name) {
    PartyContext context = new PartyContext(settings, new Ledger(database), random, now);
    pin(context, ROLE);
    String request = AnswerLog.keysOf(context).certificateRequestPem(Role.TRUSTEE, name);
    context.ledger().commit();
    return request;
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
  protected TrusteeState load(Recovery recovery) {
    return new TrusteeState(context, recovery);
  }
}
