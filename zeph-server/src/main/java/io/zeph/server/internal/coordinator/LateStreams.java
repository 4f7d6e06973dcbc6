package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.roster.Seats;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Which streams of a roster can still join a window. It takes four bits for each, in pages that are
 * read only when they are needed, so a late stream costs little however large the roster is.
 */
public final class LateStreams {
  /** Stored by their order. */
  public enum State {
    /** Nothing is known beyond the window's {@link MemberFlags}, or its records have not come. */
    MISSING,
    /** Its controller has not answered, and will once it is back. */
    UNANSWERED,
    /** It was refused for a cause that can pass, and no message will say when. */
    POSTPONED,
    /** It seems complete, and its controller is not known to be away. */
    ARRIVED,
    IN_REPAIR,
    /** It is in the window's released row. */
    COUNTED,
    /** It can never count. */
    OUT;

    boolean isAwaited() {
      return this == MISSING || this == UNANSWERED || this == POSTPONED;
    }

    boolean isFinal() {
      return this == COUNTED || this == OUT;
    }
  }

  record Page(Bytes states) {}

  private static final int PAGE_MEMBERS = 1024;
  private static final List<State> STATES = List.of(State.values());

  private final Table<Page> table;
  private final Key key;
  private final Seats<?> roster;
  private final int members;
  private final byte[][] pages;
  private final BitSet stored = new BitSet();
  private final BitSet dirty = new BitSet();

  LateStreams(Table<Page> table, LivePlan plan, Window window) {
    this.table = table;
    this.key = Key.of(plan.id()).and(window.start());
    this.roster = plan.members();
    this.members = roster.capacity();
    this.pages = new byte[(members + PAGE_MEMBERS - 1) / PAGE_MEMBERS][];
  }

  State get(int member) {
    int pair = page(member / PAGE_MEMBERS)[member % PAGE_MEMBERS / 2];
    return STATES.get((pair >> shiftOf(member)) & 0xF);
  }

  /** It lasts once it is {@linkplain #save saved}. */
  @SuppressWarnings("EnumOrdinal") // Codecs store every enum by its order.
  void set(int member, State state) {
    if (get(member) != state) {
      byte[] page = page(member / PAGE_MEMBERS);
      int at = member % PAGE_MEMBERS / 2;
      page[at] =
          (byte) ((page[at] & ~(0xF << shiftOf(member))) | state.ordinal() << shiftOf(member));
      dirty.set(member / PAGE_MEMBERS);
    }
  }

  /** Takes news of a stream, unless its state is final. */
  void note(int member, State state) {
    if (!get(member).isFinal()) {
      set(member, state);
      save();
    }
  }

  IntStream all(Predicate<State> wanted) {
    return IntStream.range(0, members)
        .filter(member -> roster.find(member) != null && wanted.test(get(member)));
  }

  boolean any(Predicate<State> wanted) {
    return all(wanted).findAny().isPresent();
  }

  void save() {
    dirty.stream().forEach(page -> table.put(key.and(page), new Page(Bytes.of(pages[page]))));
    stored.or(dirty);
    dirty.clear();
  }

  void delete() {
    for (int page = 0; page < pages.length; page++) {
      Arrays.fill(page(page), (byte) 0);
    }
    stored.stream().forEach(page -> table.delete(key.and(page)));
    stored.clear();
    dirty.clear();
  }

  private byte[] page(int number) {
    if (pages[number] == null) {
      Optional<Page> found = table.get(key.and(number));
      int size = Math.min(PAGE_MEMBERS, members - number * PAGE_MEMBERS);
      pages[number] = found.map(page -> page.states().toArray()).orElse(new byte[(size + 1) / 2]);
      stored.set(number, found.isPresent());
    }
    return pages[number];
  }

  private static int shiftOf(int member) {
    return member % 2 * 4;
  }
}
