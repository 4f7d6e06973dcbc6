package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.roster.Seats;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;
import java.util.Arrays;
import java.util.BitSet;

/**
 * What is known of each stream on the roster in one window. It is stored in pages, so a reply
 * rewrites little.
 */
public final class MemberFlags {
  static final int COMPLETE = 1;
  public static final int EXCLUDED = 1 << 1;
  public static final int READY = 1 << 2;
  public static final int REFUSED = 1 << 3;
  static final int DEFERRED = 1 << 4;
  static final int OUT_OF_BUDGET = 1 << 5;
  static final int ALREADY_SPENT = 1 << 6;

  /**
   * Refused after a restore. The two bits above hold the cause of a refusal as a number from 1 to
   * 3, since a byte has no bit left.
   */
  static final int RESTORED = OUT_OF_BUDGET | ALREADY_SPENT;

  /** The party's token has been added. Only its first member on the roster has this flag. */
  static final int TOKEN = 1 << 7;

  private static final int PAGE_MEMBERS = 512;

  /**
   * One byte for each of a page's members, and three bit sets: those who can give holder bits,
   * those refused for their certificate, and those refused for their time-zone data.
   */
  @Changed(in = 2, was = FlagPageV1.class)
  record FlagPage(Bytes flags, Bytes proving, Bytes uncertified, Bytes otherZoneData) {}

  record FlagPageV1(Bytes flags) implements Frozen<FlagPage> {
    @Override
    public FlagPage upgrade() {
      return new FlagPage(flags, Bytes.EMPTY, Bytes.EMPTY, Bytes.EMPTY);
    }
  }

  private final Table<FlagPage> table;
  private final Key key;
  private final byte[] flags;
  private final BitSet proving = new BitSet();
  private final BitSet uncertified = new BitSet();
  private final BitSet otherZoneData = new BitSet();

  /** Not stored here: the protocol knows its own tokens. */
  private final BitSet kept = new BitSet();

  private final BitSet dirtyPages = new BitSet();
  private int unreported;
  private int unanswered;
  private int deferred;
  private int absent;
  private int complete;

  MemberFlags(Table<FlagPage> table, Key key, Seats<?> members) {
    this.table = table;
    this.key = key;
    this.flags = new byte[members.capacity()];
    this.unreported = members.size();
  }

  void load() {
    for (int first = 0; first < flags.length; first += PAGE_MEMBERS) {
      FlagPage stored =
          table
              .get(key.and(first))
              .orElse(new FlagPage(Bytes.EMPTY, Bytes.EMPTY, Bytes.EMPTY, Bytes.EMPTY));
      byte[] page = stored.flags().toArray();
      BitSet provers = BitSet.valueOf(stored.proving().asBuffer());
      BitSet lapsed = BitSet.valueOf(stored.uncertified().asBuffer());
      BitSet differing = BitSet.valueOf(stored.otherZoneData().asBuffer());
      for (int i = 0; i < page.length; i++) {
        set(first + i, Byte.toUnsignedInt(page[i]));
        proving.set(first + i, provers.get(i));
        uncertified.set(first + i, lapsed.get(i));
        otherZoneData.set(first + i, differing.get(i));
      }
    }
    dirtyPages.clear();
  }

  /** Flags only ever rise, so that a replayed message undoes nothing. Says whether any did. */
  public boolean set(int member, int raised) {
    if ((flags[member] & raised) == raised) {
      return false;
    }
    count(member, -1);
    flags[member] |= (byte) raised;
    count(member, 1);
    dirtyPages.set(member / PAGE_MEMBERS);
    return true;
  }

  /** The member has a token from an earlier attempt, and so need not be waited for long. */
  public void setKept(int member) {
    count(member, -1);
    kept.set(member);
    count(member, 1);
  }

  public boolean isKept(int member) {
    return kept.get(member);
  }

  void setUncertified(int member) {
    uncertified.set(member);
    dirtyPages.set(member / PAGE_MEMBERS);
  }

  boolean isUncertified(int member) {
    return uncertified.get(member);
  }

  void setOtherZoneData(int member) {
    otherZoneData.set(member);
    dirtyPages.set(member / PAGE_MEMBERS);
  }

  boolean hasOtherZoneData(int member) {
    return otherZoneData.get(member);
  }

  void setProving(int member) {
    proving.set(member);
    dirtyPages.set(member / PAGE_MEMBERS);
  }

  boolean isProving(int member) {
    return proving.get(member);
  }

  public boolean has(int member, int anyOf) {
    return (flags[member] & anyOf) != 0;
  }

  /**
   * Whether it was refused for this cause or a lower-numbered one: budget, then spent time, then a
   * restore.
   */
  boolean wasRefusedUpTo(int member, int cause) {
    int found = flags[member] & RESTORED;
    return found != 0 && found <= cause;
  }

  boolean isInSet(int member) {
    return has(member, COMPLETE) && has(member, READY) && !has(member, EXCLUDED | REFUSED);
  }

  public boolean wasAsked(int member) {
    return has(member, COMPLETE | READY | DEFERRED);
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

  int complete() {
    return complete;
  }

  /** The complete streams of whose controllers nothing has been heard, in any attempt. */
  int absent() {
    return absent;
  }

  public boolean isUnanswered(int member) {
    return has(member, COMPLETE) && !has(member, EXCLUDED | READY | REFUSED);
  }

  public void save() {
    for (int page = dirtyPages.nextSetBit(0); page >= 0; page = dirtyPages.nextSetBit(page + 1)) {
      int first = page * PAGE_MEMBERS;
      int end = Math.min(flags.length, first + PAGE_MEMBERS);
      table.put(
          key.and(first),
          new FlagPage(
              Bytes.of(Arrays.copyOfRange(flags, first, end)),
              Bytes.wrap(proving.get(first, end).toByteArray()),
              Bytes.wrap(uncertified.get(first, end).toByteArray()),
              Bytes.wrap(otherZoneData.get(first, end).toByteArray())));
    }
    dirtyPages.clear();
  }

  void delete() {
    for (int first = 0; first < flags.length; first += PAGE_MEMBERS) {
      table.delete(key.and(first));
    }
  }

  private void count(int member, int sign) {
    unreported += has(member, COMPLETE | EXCLUDED) ? 0 : sign;
    complete += has(member, COMPLETE) && !has(member, EXCLUDED) ? sign : 0;
    unanswered += isUnanswered(member) ? sign : 0;
    deferred += isUnanswered(member) && has(member, DEFERRED) ? sign : 0;
    absent += isUnanswered(member) && !has(member, DEFERRED) && !kept.get(member) ? sign : 0;
  }
}
