package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;
import java.util.Arrays;
import java.util.BitSet;

/** What is known of each seat in one window. It is stored in pages, so a reply rewrites little. */
final class MemberFlags {
  static final int COMPLETE = 1;
  static final int EXCLUDED = 1 << 1;
  static final int READY = 1 << 2;
  static final int REFUSED = 1 << 3;
  static final int DEFERRED = 1 << 4;
  static final int OUT_OF_BUDGET = 1 << 5;
  static final int ALREADY_SPENT = 1 << 6;

  /** The two bits before make a number for the cause of a refusal, and this is the third. */
  static final int RESTORED = OUT_OF_BUDGET | ALREADY_SPENT;

  /** On a controller's first seat: its token has been added. */
  static final int TOKEN = 1 << 7;

  private static final int PAGE_SEATS = 512;

  /** Has bit sets of its seats that can give holder bits, and that a certificate kept out. */
  @Changed(in = 2, was = FlagPageV1.class)
  record FlagPage(Bytes flags, Bytes proving, Bytes uncertified) {}

  record FlagPageV1(Bytes flags) implements Frozen<FlagPage> {
    @Override
    public FlagPage upgrade() {
      return new FlagPage(flags, Bytes.EMPTY, Bytes.EMPTY);
    }
  }

  private final Table<FlagPage> table;
  private final Key key;
  private final byte[] flags;
  private final BitSet proving = new BitSet();
  private final BitSet uncertified = new BitSet();
  private final BitSet dirtyPages = new BitSet();
  private int unreported;
  private int unanswered;
  private int deferred;

  MemberFlags(Table<FlagPage> table, Key key, int seats) {
    this.table = table;
    this.key = key;
    this.flags = new byte[seats];
    this.unreported = seats;
  }

  void load() {
    for (int first = 0; first < flags.length; first += PAGE_SEATS) {
      FlagPage stored =
          table.get(key.and(first)).orElse(new FlagPage(Bytes.EMPTY, Bytes.EMPTY, Bytes.EMPTY));
      byte[] page = stored.flags().toArray();
      BitSet provers = BitSet.valueOf(stored.proving().asBuffer());
      BitSet lapsed = BitSet.valueOf(stored.uncertified().asBuffer());
      for (int i = 0; i < page.length; i++) {
        set(first + i, Byte.toUnsignedInt(page[i]));
        proving.set(first + i, provers.get(i));
        uncertified.set(first + i, lapsed.get(i));
      }
    }
    dirtyPages.clear();
  }

  /** Flags only ever rise, so that a replayed message undoes nothing. Says whether any did. */
  boolean set(int seat, int raised) {
    if ((flags[seat] & raised) == raised) {
      return false;
    }
    count(seat, -1);
    flags[seat] |= (byte) raised;
    count(seat, 1);
    dirtyPages.set(seat / PAGE_SEATS);
    return true;
  }

  void setUncertified(int seat) {
    uncertified.set(seat);
    dirtyPages.set(seat / PAGE_SEATS);
  }

  boolean isUncertified(int seat) {
    return uncertified.get(seat);
  }

  void setProving(int seat) {
    proving.set(seat);
    dirtyPages.set(seat / PAGE_SEATS);
  }

  boolean isProving(int seat) {
    return proving.get(seat);
  }

  boolean has(int seat, int anyOf) {
    return (flags[seat] & anyOf) != 0;
  }

  /** Whether it was refused for a cause, or for one that comes before it. */
  boolean wasRefusedUpTo(int seat, int cause) {
    int found = flags[seat] & RESTORED;
    return found != 0 && found <= cause;
  }

  boolean isMember(int seat) {
    return has(seat, COMPLETE) && has(seat, READY) && !has(seat, EXCLUDED | REFUSED);
  }

  boolean wasAsked(int seat) {
    return has(seat, COMPLETE | READY | DEFERRED);
  }

  boolean allReported() {
    return unreported == 0;
  }

  boolean allAnswered() {
    return unanswered == 0;
  }

  boolean anyDeferred() {
    return deferred > 0;
  }

  boolean isUnanswered(int seat) {
    return has(seat, COMPLETE) && !has(seat, EXCLUDED | READY | REFUSED);
  }

  void save() {
    dirtyPages.stream()
        .map(page -> page * PAGE_SEATS)
        .forEach(
            first -> {
              int end = Math.min(flags.length, first + PAGE_SEATS);
              table.put(
                  key.and(first),
                  new FlagPage(
                      Bytes.of(Arrays.copyOfRange(flags, first, end)),
                      Bytes.wrap(proving.get(first, end).toByteArray()),
                      Bytes.wrap(uncertified.get(first, end).toByteArray())));
            });
    dirtyPages.clear();
  }

  void delete() {
    for (int first = 0; first < flags.length; first += PAGE_SEATS) {
      table.delete(key.and(first));
    }
  }

  private void count(int seat, int sign) {
    unreported += has(seat, COMPLETE | EXCLUDED) ? 0 : sign;
    unanswered += isUnanswered(seat) ? sign : 0;
    deferred += isUnanswered(seat) && has(seat, DEFERRED) ? sign : 0;
  }
}
