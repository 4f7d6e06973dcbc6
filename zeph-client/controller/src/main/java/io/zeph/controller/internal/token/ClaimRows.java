package io.zeph.controller.internal.token;

import io.zeph.controller.internal.plan.Participant;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Stores claims. Those of one party and window that change in one transaction share a row, which is
 * written again if some of them go.
 */
final class ClaimRows {

  /** Stands for the row of all claims that are still to be written. */
  private static final Row UNSAVED = new Row(List.of());

  static final class Row {
    private final List<Claim> claims;

    private Row(List<Claim> claims) {
      this.claims = claims;
    }
  }

  record Stored(RequestBatch requests, boolean reserved, long since) {}

  private record Kind(Participant participant, Window window, int attempt, Claim.Status status) {}

  private final Ledger ledger;
  private final Set<Row> outdated = new LinkedHashSet<>();
  private final List<Claim> unsaved = new ArrayList<>();

  ClaimRows(Ledger ledger) {
    this.ledger = ledger;
  }

  /** The oldest first. */
  List<Stored> read() {
    return ledger.query(
        "SELECT request, reserved, since FROM claim ORDER BY since",
        row ->
            new Stored(
                RequestBatch.FORMAT.decode(row.getBytes(1)), row.getBoolean(2), row.getLong(3)));
  }

  /** Takes the claims that a stored row still has. */
  void loaded(Stored stored, List<Claim> claims) {
    if (claims.size() == stored.requests().streams().size()) {
      attach(claims);
    } else {
      deleteRowOf(stored.requests().requests().get(0));
      claims.forEach(this::store);
    }
  }

  void store(Claim claim) {
    delete(claim);
    claim.row = UNSAVED;
    unsaved.add(claim);
  }

  @SuppressWarnings("ReferenceEquality") // A row is only itself.
  void delete(Claim claim) {
    if (claim.row != null && claim.row != UNSAVED) {
      outdated.add(claim.row);
    }
    claim.row = null;
  }

  @SuppressWarnings("ReferenceEquality") // A row is only itself.
  void save() {
    for (Row row : outdated) {
      deleteRowOf(row.claims.get(0).request);
      for (Claim claim : row.claims) {
        if (claim.row == row) {
          claim.row = UNSAVED;
          unsaved.add(claim);
        }
      }
    }
    outdated.clear();
    Map<Kind, List<Claim>> alike = new LinkedHashMap<>();
    for (Claim claim : unsaved) {
      if (claim.row == UNSAVED) {
        claim.row = null;
        alike
            .computeIfAbsent(
                new Kind(claim.member.participant(), claim.window(), claim.attempt(), claim.status),
                unused -> new ArrayList<>())
            .add(claim);
      }
    }
    unsaved.clear();
    alike.values().forEach(this::insert);
  }

  private void insert(List<Claim> claims) {
    int first = 0;
    for (List<Request> some : RequestBatch.split(claims.stream().map(Claim::request).toList())) {
      List<Claim> own = List.copyOf(claims.subList(first, first + some.size()));
      first += some.size();
      Request request = some.get(0);
      ledger.update(
          "INSERT OR REPLACE INTO claim VALUES (?, ?, ?, ?, ?, ?)",
          request.plan(),
          request.window().start(),
          request.member(),
          own.get(0).status == Claim.Status.RESERVED,
          own.stream().mapToLong(claim -> claim.since).min().orElseThrow(),
          RequestBatch.FORMAT.encode(RequestBatch.of(some)));
      attach(own);
    }
  }

  private static void attach(List<Claim> claims) {
    Row row = new Row(claims);
    claims.forEach(claim -> claim.row = row);
  }

  /** A row goes by its first request. */
  private void deleteRowOf(Request first) {
    ledger.update(
        "DELETE FROM claim WHERE plan = ? AND window_start = ? AND member = ?",
        first.plan(),
        first.window().start(),
        first.member());
  }
}
