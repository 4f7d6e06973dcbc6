package io.zeph.controller.internal.token;

import io.zeph.controller.internal.plan.Participant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One party's claims on one window, by seat. */
final class WindowClaims {
  /** Few enough for a party whose seats lie far apart. */
  private static final int PAGE_SEATS = 32;

  final Participant participant;
  final long start;
  private final Map<Integer, @Nullable Claim[]> pages = new HashMap<>(2);
  private int size;

  WindowClaims(Participant participant, long start) {
    this.participant = participant;
    this.start = start;
  }

  /** Takes any number. */
  @Nullable Claim find(int seat) {
    @Nullable Claim[] page = seat < 0 ? null : pages.get(seat / PAGE_SEATS);
    return page == null ? null : page[seat % PAGE_SEATS];
  }

  /** Takes a claim for a seat that has none. */
  void add(Claim claim) {
    int seat = claim.request.member();
    pages.computeIfAbsent(seat / PAGE_SEATS, unused -> new Claim[PAGE_SEATS])[seat % PAGE_SEATS] =
        claim;
    size++;
  }

  void remove(Claim claim) {
    int seat = claim.request.member();
    Objects.requireNonNull(pages.get(seat / PAGE_SEATS))[seat % PAGE_SEATS] = null;
    size--;
  }

  boolean isEmpty() {
    return size == 0;
  }

  /** A copy, so that the caller may remove claims. */
  List<Claim> all() {
    List<Claim> all = new ArrayList<>(size);
    for (@Nullable Claim[] page : pages.values()) {
      for (Claim claim : page) {
        if (claim != null) {
          all.add(claim);
        }
      }
    }
    return all;
  }
}
