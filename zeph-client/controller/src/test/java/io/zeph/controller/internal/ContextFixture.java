package io.zeph.controller.internal;

import static io.zeph.controller.internal.Deployment.DAY;
import static io.zeph.controller.internal.Deployment.START;
import static io.zeph.controller.internal.Deployment.at;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.keys.MemoryKeyStore;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.plan.CheckedSeat;
import io.zeph.party.internal.plan.PlanRoster;
import io.zeph.party.internal.plan.SeatChecker;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartySettings;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.CellWords;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Lineage;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.proved.Setups;
import io.zeph.shared.internal.roster.Seats;
import java.security.SecureRandom;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** A ledger, an issuer and a clock, for the parts of a host by themselves. */
public abstract class ContextFixture {
  protected static final long MINUTE = 60_000;

  private final SecureRandom random = Deployment.seeded();
  private final Issuer issuer = Issuer.create("issuer", at(-DAY), at(365 * DAY), random);
  private final Database database = TestLedgers.empty();
  private int certified;

  protected final PartyContext context =
      new PartyContext(
          new PartySettings(
              Deployment.TOPICS,
              Trust.of(issuer.certificate()),
              certify(Role.SERVICE, -DAY, 365 * DAY),
              List.of(),
              new MemoryKeyStore(random),
              Plan.DEFAULT_DELTA_EXPONENT,
              PartySettings.DEFAULT_TOKEN_RETENTION,
              PartySettings.DEFAULT_RESERVATION_TIMEOUT,
              0,
              1,
              Setups.none()),
          new Ledger(database),
          random,
          START);

  @AfterEach
  void closeLedger() {
    database.close();
  }

  protected static Window minutes(int from, int until) {
    return new Window(START + from * MINUTE, START + until * MINUTE);
  }

  protected void setClock(long sinceStart) {
    context.setTime(START + sinceStart);
  }

  /** The times count from the start. */
  protected final Bytes certify(Role role, long from, long until) {
    return certify(role, PrivateKeys.generate(random), from, until);
  }

  /** Each certificate has another name. */
  protected final Bytes certify(Role role, PrivateKeys keys, long from, long until) {
    return issuer.issue(role, "party" + certified++, keys.publicKeys(), at(from), at(until));
  }

  protected void revoke(Bytes certificate) {
    context.addRevocations(
        issuer.revocationList(
            List.of(Trust.parseUnverified(certificate).serial()), at(0), at(365 * DAY)));
  }

  /** Of the service, for all time and all metadata. */
  protected Plan plan(
      ProtocolSetup setup,
      Disclosure disclosure,
      int floor,
      int colluders,
      int seats,
      CellWords cells) {
    return new Plan(
        "zeph",
        context.service().name(),
        "query",
        "route",
        0,
        setup,
        disclosure,
        Condition.ALWAYS,
        0,
        Long.MAX_VALUE,
        floor,
        colluders,
        Plan.DEFAULT_DELTA_EXPONENT,
        List.of(),
        seats,
        Bytes.EMPTY,
        null,
        cells,
        Plan.DEFAULT_LATE_MILLIS,
        Lineage.first(seats));
  }

  protected int rows(String table) {
    return context.ledger().query("SELECT count(*) FROM " + table, row -> row.getInt(1)).get(0);
  }

  protected PlanRoster rosterOf(Plan plan, List<RosterEntry> entries) {
    Broadcast.RosterChunk whole =
        new Broadcast.RosterChunk(
            Bytes.EMPTY, false, 0, entries, List.of(), List.of(), Bytes.EMPTY);
    return new PlanRoster(
        plan,
        Seats.<CheckedSeat>empty()
            .with(
                entries.size(),
                List.of(),
                new SeatChecker(context.trust(), "zeph", List.of()).check(whole)));
  }
}
