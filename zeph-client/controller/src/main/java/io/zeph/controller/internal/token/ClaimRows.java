package io.zeph.controller.internal.token;

import io.zeph.controller.internal.plan.Participant;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Format;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stores claims. Those of one party and window that change in one transaction share a row, which is
 * written again if some of them go.
 */
final class ClaimRows {

  /** Stands for the row of all claims that are still to be written. */
  private static final Row UNSAVED = new Row(List.of());

  /** Smaller messages are better off sharing a row. */
  private static final int LEAST_STORED_AS_RECEIVED = 64;

  static final class Row {
    private final List<Claim> claims;

    /** How many of them it still has. */
    private int left;

    private Row(List<Claim> claims) {
      this.claims = claims;
      this.left = claims.size();
    }
  }

  /** A message of requests, which is stored as it came if all of them become claims of one kind. */
  static final class Received {
    private final byte[] message;
    private final Request first;
    private final int size;

    /** Takes an authentic message with its tag. Null if it is too small for a row of its own. */
    static @Nullable Received of(byte[] message, List<Request> requests) {
      return requests.size() < LEAST_STORED_AS_RECEIVED ? null : new Received(message, requests);
    }

    private Received(byte[] message, List<Request> requests) {
      this.message = message;
      this.first = requests.get(0);
      this.size = requests.size();
    }

    /** Takes claims that it has brought. */
    @SuppressWarnings("ReferenceEquality") // The message may repeat a request.
    private boolean isMadeOf(List<Claim> claims) {
      return claims.size() == size && claims.get(0).request == first;
    }
  }

  record Stored(RequestBatch requests, boolean reserved, long since) {}

  private record Kind(
      Participant participant,
      Window window,
      int attempt,
      Claim.Status status,
      @Nullable Received source) {
    static Kind of(Claim claim) {
      return new Kind(
          claim.member.participant(), claim.window(), claim.attempt(), claim.status, claim.source);
    }
  }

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
    Row row = claim.row;
    if (row != null && row != UNSAVED && row.left-- == row.claims.size()) {
      outdated.add(row);
    }
    claim.row = null;
  }

  @SuppressWarnings("ReferenceEquality") // A row is only itself.
  void save() {
    for (Row row : outdated) {
      deleteRowOf(row.claims.get(0).request);
      for (Claim claim : row.left == 0 ? List.<Claim>of() : row.claims) {
        if (claim.row == row) {
          claim.row = UNSAVED;
          unsaved.add(claim);
        }
      }
    }
    outdated.clear();
    Map<Kind, List<Claim>> alike = new LinkedHashMap<>();
    Kind last = null;
    List<Claim> ofLast = new ArrayList<>();
    for (Claim claim : unsaved) {
      if (claim.row == UNSAVED) {
        Kind kind = Kind.of(claim);
        if (!kind.equals(last)) {
          last = kind;
          ofLast = alike.computeIfAbsent(kind, unused -> new ArrayList<>());
        }
        ofLast.add(claim);
        claim.row = null;
        claim.source = null;
      }
    }
    unsaved.clear();
    alike.forEach(this::insert);
  }

  private void insert(Kind kind, List<Claim> claims) {
    Received source = kind.source();
    if (source != null && source.isMadeOf(claims)) {
      insertRow(claims, Arrays.copyOf(source.message, Format.taggedLength(source.message)));
      return;
    }
    int first = 0;
    for (List<Request> some : RequestBatch.split(claims.stream().map(Claim::request).toList())) {
      insertRow(
          List.copyOf(claims.subList(first, first + some.size())),
          RequestBatch.FORMAT.encode(RequestBatch.of(some)));
      first += some.size();
    }
  }

  private void insertRow(List<Claim> claims, byte[] requests) {
    Request first = claims.get(0).request;
    ledger.update(
        "INSERT OR REPLACE INTO claim VALUES (?, ?, ?, ?, ?, ?)",
        first.plan(),
        first.window().start(),
        first.member(),
        claims.get(0).status == Claim.Status.RESERVED,
        claims.stream().mapToLong(claim -> claim.since).min().orElseThrow(),
        requests);
    attach(claims);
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
