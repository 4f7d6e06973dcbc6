package io.zeph.party.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Delegation;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.roster.Seats;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Checks the certificates and delegations of one roster's entries, on all processors. It shares
 * nothing with the thread that answers windows.
 */
public final class SeatChecker {

  private final Trust trust;
  private final String deployment;
  private final Map<Bytes, CheckedSeat> known = new HashMap<>();
  private final Map<PublicKeys, PublicKeys> parties = new ConcurrentHashMap<>();

  /** Takes rosters whose results spare it the same checks. */
  public SeatChecker(Trust trust, String deployment, Collection<Seats<CheckedSeat>> earlier) {
    this.trust = trust;
    this.deployment = deployment;
    earlier.forEach(roster -> roster.forEach(seat -> known.put(seat.credentials(), seat)));
  }

  /** Throws {@link IllegalArgumentException} if a certificate cannot be read. */
  public List<CheckedSeat> check(Broadcast.RosterChunk chunk) {
    return IntStream.range(0, chunk.entries().size())
        .parallel()
        .mapToObj(at -> check(chunk.seatOf(at), chunk.entries().get(at)))
        .map(seat -> new CheckedSeat(seat, parties.computeIfAbsent(seat.party(), same -> same)))
        .toList();
  }

  private CheckedSeat.Stored check(int index, RosterEntry entry) {
    if (entry.device() != null) {
      Identity claimed = Trust.parseUnverified(entry.certificate());
      return new CheckedSeat.Stored(
          index,
          entry.stream(),
          entry.counted(),
          claimed.name(),
          Delegation.partyOf(claimed, entry.delegation()),
          0,
          -1,
          CheckedSeat.ids(claimed, Bytes.EMPTY),
          entry);
    }
    Delegation delegation = entry.delegation();
    Bytes credentials =
        Hashes.sha256(
                "zeph/v1/roster-credentials",
                entry.certificate().toArray(),
                delegation == null ? new byte[0] : delegation.signedBytes("", "").toArray(),
                delegation == null ? new byte[0] : delegation.signature().toArray())
            .prefix(CheckedSeat.CREDENTIALS_LENGTH);
    CheckedSeat same = known.get(credentials);
    if (same != null) {
      return same.at(index, entry.stream(), entry.counted());
    }
    Optional<Identity> signed = trust.signedByIssuer(entry.certificate());
    Identity owner = signed.orElseGet(() -> Trust.parseUnverified(entry.certificate()));
    boolean authentic =
        signed.isPresent()
            && owner.role() == Role.OWNER
            && (delegation == null || delegation.isSignedBy(owner, deployment));
    long from = owner.notBefore().toEpochMilli();
    long until = owner.notAfter().toEpochMilli();
    if (delegation != null) {
      from = Math.max(from, delegation.fromMillis());
      until = Math.min(until, delegation.untilMillis());
    }
    return new CheckedSeat.Stored(
        index,
        entry.stream(),
        entry.counted(),
        owner.name(),
        Delegation.partyOf(owner, delegation),
        authentic ? from : 0,
        authentic ? until : -1,
        CheckedSeat.ids(owner, credentials),
        null);
  }
}
