package io.zeph.controller.internal;

import io.zeph.controller.internal.owner.OwnerRows;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.owner.Retractions;
import io.zeph.party.internal.journal.JournalLog;
import io.zeph.party.internal.journal.Recovery;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyRuntime;
import io.zeph.party.internal.runtime.PartySettings;
import io.zeph.shared.internal.message.Topics;
import java.security.SecureRandom;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The privacy controllers of many owners, as one state machine without Kafka.
 *
 * <pre>
 * state of a stream's window   on                            next state   sends
 * none                         REQUEST that fails a check    none         READY with a refusal
 * none                         REQUEST, reserved or too early deferred *   READY, deferred
 * none, deferred               REQUEST, or room is freed     reserved *   READY
 * deferred, reserved           a change that fails a check   none *       READY with a refusal
 * deferred, reserved           REQUEST of a later attempt    as from none
 * deferred, reserved           MEMBERS without it, RETIRE    none *
 * none                         REQUEST after its MEMBERS     none         READY with a refusal
 * reserved                     MEMBERS that fails a check    none *       READY with a refusal
 * reserved                     MEMBERS with it               answered *   TOKEN
 * answered                     REQUEST, the same MEMBERS     answered     the same bytes
 * answered                     other MEMBERS                 answered     READY with a refusal
 *                                                            (* durable)
 * </pre>
 *
 * <p>Messages of an attempt before that of the open request change nothing.
 *
 * <p>This is the pairwise protocol. In a plan with trustees, a request that would be reserved is
 * answered at once, with a masked token.
 */
public final class ControllerRuntime extends PartyRuntime<ControllerState> {
  public static final String ROLE = "controller";

  private ControllerRuntime(PartyContext context, JournalLog journal) {
    super(context, ROLE, journal, new OwnerRows(), () -> OwnerStore.oldestSeed(context));
  }

  @Override
  protected ControllerState load(Recovery recovery) {
    return ControllerState.load(context, recovery, ledgerSecret("zeph/v1/party-root"));
  }

  /**
   * Reads the ledger, catches up, and fences off any earlier host on it. The caller closes the
   * database.
   */
  public static ControllerRuntime open(
      Database database,
      PartySettings settings,
      JournalLog journal,
      SecureRandom random,
      long now) {
    ControllerRuntime host =
        new ControllerRuntime(
            new PartyContext(settings, new Ledger(database), random, now), journal);
    host.apply(now, registry -> {});
    return host;
  }

  @Override
  public synchronized boolean workAhead() {
    return state().windows().workAhead();
  }

  /** Changes owners, streams or schemas, all or not at all. */
  public synchronized <T> T change(long now, Function<Registry, T> change) {
    context.setTime(now);
    T result = transact(() -> change.apply(state().registry()));
    finishErasures();
    return result;
  }

  @Override
  public synchronized void finishErasures() {
    write(() -> state().owners().destroyErasedKeys());
  }

  /** A {@link #change} without a result. */
  public void apply(long now, Consumer<Registry> change) {
    change(
        now,
        registry -> {
          change.accept(registry);
          return true;
        });
  }

  public synchronized <T> T inspect(long now, Function<ControllerViews, T> question) {
    context.setTime(now);
    return question.apply(state().views());
  }

  /**
   * The partitions of the requests topic in which this host's parties are addressed. One that it
   * has begun to read may have older plans' requests.
   */
  @Override
  public synchronized Set<Integer> requestPartitions(int partitions) {
    Set<Integer> needed = new TreeSet<>(new Retractions(context).requestPartitions(partitions));
    needed.addAll(positions().keySet());
    state()
        .owners()
        .parties()
        .announced()
        .forEach(party -> needed.add(Topics.requestPartition(party, partitions)));
    return needed;
  }

  /**
   * One of the lost messages may have asked for all streams to be announced again, so that is done.
   */
  @Override
  public synchronized void onLoss() {
    write(() -> state().resender().schedule());
  }
}
