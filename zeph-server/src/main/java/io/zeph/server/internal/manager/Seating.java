package io.zeph.server.internal.manager;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.planner.Candidate;
import io.zeph.shared.internal.roster.Seats;
import io.zeph.shared.internal.schema.Protocol;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Who has which seat in a group's latest plan. A stream keeps its seat for as long as it stays on
 * the roster, and a new one takes the first that is vacant.
 *
 * @param plan the id of that plan
 */
record Seating(Bytes plan, Protocol protocol, Seats<Seating.Taken> seats) {

  /**
   * @param credentials as in the catalog, so that a renewal changes the entry
   */
  record Taken(int index, String stream, long credentials, boolean counted, Bytes leaf)
      implements Seats.Occupant {
    boolean isOf(Candidate candidate) {
      return credentials == candidate.stream().credentials()
          && counted == candidate.demands().counted();
    }
  }

  /** The seats for a roster: a candidate or null for each. The last one is never vacant. */
  static List<@Nullable Candidate> assign(Seats<Taken> before, List<Candidate> roster) {
    Map<String, Taken> byStream = new HashMap<>(2 * before.size());
    before.forEach(taken -> byStream.put(taken.stream(), taken));
    List<@Nullable Candidate> seats =
        new ArrayList<>(Collections.nCopies(Math.max(before.capacity(), roster.size()), null));
    List<Candidate> joining = new ArrayList<>();
    for (Candidate candidate : roster) {
      Taken taken = byStream.get(candidate.stream().id());
      if (taken == null) {
        joining.add(candidate);
      } else {
        seats.set(taken.index(), candidate);
      }
    }
    int vacant = 0;
    for (Candidate candidate : joining) {
      while (seats.get(vacant) != null) {
        vacant++;
      }
      seats.set(vacant, candidate);
    }
    while (!seats.isEmpty() && seats.get(seats.size() - 1) == null) {
      seats.remove(seats.size() - 1);
    }
    return seats;
  }
}
