package io.zeph.party.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.roster.RosterPages;
import io.zeph.shared.internal.roster.Seats;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps checked rosters in the ledger, so that a restart checks no signature again. */
final class RosterStore {

  /**
   * @param checkedFor a hash of the issuer that the certificates were held against
   */
  record Stored(Bytes checkedFor, RosterPages.Index index) {
    static final Format<Stored> FORMAT = Format.of(FormatId.CHECKED_ROSTER, Stored.class);
  }

  record Page(List<CheckedSeat.Stored> seats) {
    static final Format<Page> FORMAT = Format.of(FormatId.CHECKED_SEATS, Page.class);
  }

  private final Ledger ledger;
  private final Bytes issuer;
  private final RosterPages<CheckedSeat> pages = new RosterPages<>(new Rows());
  private final Map<Bytes, Seats<CheckedSeat>> rosters = new HashMap<>();
  private final Map<PublicKeys, PublicKeys> loadedParties = new HashMap<>();

  RosterStore(PartyContext context) {
    ledger = context.ledger();
    issuer = Hashes.sha256("zeph/v1/roster-issuer", context.trust().issuerCertificate().toArray());
    List<Bytes> outdated = new ArrayList<>();
    for (Map.Entry<Bytes, Stored> row :
        ledger.query(
            "SELECT plan, pages FROM roster",
            row -> Map.entry(Bytes.wrap(row.getBytes(1)), Stored.FORMAT.decode(row.getBytes(2))))) {
      rosters.put(row.getKey(), pages.load(row.getValue().index()));
      if (!row.getValue().checkedFor().equals(issuer)) {
        outdated.add(row.getKey());
      }
    }
    outdated.forEach(this::remove);
    loadedParties.clear();
  }

  @Nullable Seats<CheckedSeat> find(Bytes plan) {
    return rosters.get(plan);
  }

  void put(Bytes plan, Seats<CheckedSeat> seats) {
    ledger.update(
        "INSERT OR REPLACE INTO roster VALUES (?, ?)",
        plan,
        Stored.FORMAT.encode(new Stored(issuer, pages.store(seats))));
    Seats<CheckedSeat> replaced = rosters.put(plan, seats);
    if (replaced != null) {
      pages.release(replaced);
    }
  }

  void remove(Bytes plan) {
    Seats<CheckedSeat> seats = rosters.remove(plan);
    if (seats != null) {
      pages.release(seats);
      ledger.update("DELETE FROM roster WHERE plan = ?", plan);
    }
  }

  private final class Rows implements RosterPages.Storage<CheckedSeat> {
    @Override
    public byte[] encode(List<CheckedSeat> seats) {
      return Page.FORMAT.encode(new Page(seats.stream().map(CheckedSeat::stored).toList()));
    }

    @Override
    public List<CheckedSeat> read(Bytes id) {
      return ledger
          .query(
              "SELECT seats FROM roster_page WHERE id = ?",
              row -> Page.FORMAT.decode(row.getBytes(1)),
              id)
          .get(0)
          .seats()
          .stream()
          .map(
              seat ->
                  new CheckedSeat(seat, loadedParties.computeIfAbsent(seat.party(), same -> same)))
          .toList();
    }

    @Override
    public void write(Bytes id, byte[] encoded) {
      ledger.update("INSERT OR REPLACE INTO roster_page VALUES (?, ?)", id, encoded);
    }

    @Override
    public void delete(Bytes id) {
      ledger.update("DELETE FROM roster_page WHERE id = ?", id);
    }
  }
}
