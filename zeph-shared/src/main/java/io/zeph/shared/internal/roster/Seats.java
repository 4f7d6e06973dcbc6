package io.zeph.shared.internal.roster;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import java.util.AbstractCollection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A roster's numbered seats, of which some may be vacant. As a collection it is the occupants, in
 * the order of their seats. It is immutable, and shares its unchanged pages with the roster that it
 * was made from. So a generation costs memory only for what has changed.
 */
public final class Seats<T extends Seats.Occupant> extends AbstractCollection<T> {

  /** A power of two, so that each page is a subtree of the Merkle tree. */
  static final int PAGE_SEATS = 128;

  private static final Bytes VACANT_LEAF = Hashes.sha256("zeph/v1/vacant-seat");

  public interface Occupant {
    /** Its seat. */
    int index();
  }

  /** Up to {@link #PAGE_SEATS} adjacent seats. */
  static final class Page<T extends Occupant> {
    final int length;
    final List<T> occupants;

    /** Null if all seats are vacant. */
    private final Occupant @Nullable [] bySeat;

    /** Both are computed when first needed. A race only computes one twice. */
    @Nullable Bytes root;

    @Nullable Bytes storedAs;

    Page(int length, List<T> occupants) {
      this.length = length;
      this.occupants = List.copyOf(occupants);
      Occupant[] seats = occupants.isEmpty() ? null : new Occupant[length];
      for (T occupant : occupants) {
        Objects.requireNonNull(seats)[occupant.index() % PAGE_SEATS] = occupant;
      }
      bySeat = seats;
    }

    @SuppressWarnings("unchecked") // The constructor has filled it.
    @Nullable T get(int offset) {
      return bySeat == null ? null : (T) bySeat[offset];
    }
  }

  private final int capacity;
  private final int size;
  private final List<Page<T>> pages;

  Seats(int capacity, List<Page<T>> pages) {
    this.capacity = capacity;
    this.pages = pages;
    this.size = pages.stream().mapToInt(page -> page.occupants.size()).sum();
  }

  public static <T extends Occupant> Seats<T> empty() {
    return new Seats<>(0, List.of());
  }

  /**
   * Vacates some seats, and then fills others or replaces their occupants.
   *
   * @throws IllegalArgumentException for a seat that is not below the capacity
   */
  public Seats<T> with(int newCapacity, Collection<Integer> exits, Collection<T> joins) {
    Map<Integer, List<@Nullable T>> changed = new HashMap<>();
    IntFunction<List<@Nullable T>> pageOf =
        seat -> {
          if (seat < 0 || seat >= newCapacity) {
            throw new IllegalArgumentException("a roster has no seat " + seat);
          }
          return changed.computeIfAbsent(seat / PAGE_SEATS, number -> copyOf(number, newCapacity));
        };
    exits.forEach(seat -> pageOf.apply(seat).set(seat % PAGE_SEATS, null));
    joins.forEach(each -> pageOf.apply(each.index()).set(each.index() % PAGE_SEATS, each));
    List<Page<T>> next = new ArrayList<>();
    Page<T> vacant = new Page<>(PAGE_SEATS, List.of());
    for (int number = 0; number * PAGE_SEATS < newCapacity; number++) {
      int length = lengthOf(number, newCapacity);
      List<@Nullable T> seats = changed.get(number);
      if (seats == null && number < pages.size() && pages.get(number).length == length) {
        next.add(pages.get(number));
        continue;
      }
      List<T> occupants = new ArrayList<>();
      for (T each : seats == null ? copyOf(number, newCapacity) : seats) {
        if (each != null) {
          occupants.add(each);
        }
      }
      next.add(
          occupants.isEmpty() && length == PAGE_SEATS ? vacant : new Page<>(length, occupants));
    }
    return new Seats<>(newCapacity, next);
  }

  /** How many seats there are, vacant ones too. */
  public int capacity() {
    return capacity;
  }

  @Override
  public int size() {
    return size;
  }

  /** Null for a vacant seat, and for a number that is no seat. */
  public @Nullable T find(int seat) {
    return seat < 0 || seat >= capacity
        ? null
        : pages.get(seat / PAGE_SEATS).get(seat % PAGE_SEATS);
  }

  public T get(int seat) {
    return Objects.requireNonNull(find(seat));
  }

  @Override
  public Iterator<T> iterator() {
    return after(0);
  }

  @Override
  public void forEach(Consumer<? super T> action) {
    for (Page<T> page : pages) {
      page.occupants.forEach(action);
    }
  }

  /** Passes over so many occupants, without visiting them. */
  public Iterator<T> after(int skipped) {
    return new Iterator<>() {
      private int page;
      private int at = skipped;

      @Override
      public boolean hasNext() {
        while (page < pages.size() && at >= pages.get(page).occupants.size()) {
          at -= pages.get(page++).occupants.size();
        }
        return page < pages.size();
      }

      @Override
      public T next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return pages.get(page).occupants.get(at++);
      }
    };
  }

  /**
   * The occupants that do not have the same seat in another roster. It looks only at the pages that
   * the two do not share.
   */
  @SuppressWarnings("ReferenceEquality") // That is what sharing means.
  public List<T> without(Seats<T> other) {
    List<T> missing = new ArrayList<>();
    for (int number = 0; number < pages.size(); number++) {
      if (number >= other.pages.size() || pages.get(number) != other.pages.get(number)) {
        pages.get(number).occupants.stream()
            .filter(each -> !each.equals(other.find(each.index())))
            .forEach(missing::add);
      }
    }
    return missing;
  }

  /**
   * The root of the Merkle tree over all seats. Pages remember theirs, so every call on related
   * rosters must pass the same function.
   */
  public Bytes root(Function<T, Bytes> leafOf) {
    List<Bytes> roots = new ArrayList<>();
    for (Page<T> page : pages) {
      Bytes root = page.root;
      if (root == null) {
        List<Bytes> leaves = new ArrayList<>(Collections.nCopies(page.length, VACANT_LEAF));
        page.occupants.forEach(each -> leaves.set(each.index() % PAGE_SEATS, leafOf.apply(each)));
        root = Hashes.merkleRoot(leaves);
        page.root = root;
      }
      roots.add(root);
    }
    return Hashes.merkleRoot(roots);
  }

  List<Page<T>> pages() {
    return pages;
  }

  static int lengthOf(int page, int capacity) {
    return Math.min(PAGE_SEATS, capacity - page * PAGE_SEATS);
  }

  private List<@Nullable T> copyOf(int page, int newCapacity) {
    List<@Nullable T> seats = new ArrayList<>();
    for (int offset = 0; offset < lengthOf(page, newCapacity); offset++) {
      seats.add(find(page * PAGE_SEATS + offset));
    }
    return seats;
  }
}
