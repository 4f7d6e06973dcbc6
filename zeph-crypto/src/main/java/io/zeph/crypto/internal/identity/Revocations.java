package io.zeph.crypto.internal.identity;

import io.zeph.crypto.internal.Bytes;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The lists that prove all of an issuer's revocations. A list stays for as long as newer ones lack
 * one of its serial numbers or expire before it. So two holders of the same lists keep the same
 * ones, in whatever order they came. Immutable.
 */
public final class Revocations {
  public static final Revocations NONE = new Revocations(List.of());

  private static final Comparator<RevocationList> NEWEST_FIRST =
      Comparator.comparing(RevocationList::thisUpdate)
          .thenComparing(list -> list.serials().size())
          .thenComparing(RevocationList::nextUpdate)
          .thenComparing(RevocationList::id)
          .reversed();

  private final List<RevocationList> lists;

  private Revocations(List<RevocationList> lists) {
    this.lists = lists;
  }

  public Revocations with(RevocationList list) {
    if (holds(list.id())) {
      return this;
    }
    Revocations kept = new Revocations(new ArrayList<>());
    Stream.concat(lists.stream(), Stream.of(list))
        .sorted(NEWEST_FIRST)
        .forEachOrdered(
            next -> {
              if (next.nextUpdate().isAfter(kept.expiry())
                  || !next.serials().stream().allMatch(kept::names)) {
                kept.lists.add(next);
              }
            });
    return kept.holds(list.id()) ? new Revocations(List.copyOf(kept.lists)) : this;
  }

  /** Whether a list is neither among these nor outdated by them. */
  public boolean lacks(RevocationList list) {
    return !holds(list.id()) && with(list).holds(list.id());
  }

  public boolean holds(Bytes id) {
    return lists.stream().anyMatch(list -> list.id().equals(id));
  }

  /** Newest first. */
  public List<RevocationList> lists() {
    return lists;
  }

  public List<Bytes> ids() {
    return lists.stream().map(RevocationList::id).toList();
  }

  public boolean names(BigInteger serial) {
    for (RevocationList list : lists) {
      if (list.serials().contains(serial)) {
        return true;
      }
    }
    return false;
  }

  /** When the last of them is out of date. */
  Instant expiry() {
    return lists.stream()
        .map(RevocationList::nextUpdate)
        .max(Comparator.naturalOrder())
        .orElse(Instant.MIN);
  }
}
