package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.release.RecipientPad;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Table;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToIntFunction;

/**
 * The controllers or trustees whose answer a window still needs once its member set is fixed. If
 * the plan names a recipient, it also keeps the key that each answer encrypted for that recipient.
 */
public final class AwaitedAnswers {
  /** A party's answer has been added. The pad is empty unless the plan names a recipient. */
  record Answered(Bytes sealedPad) {}

  private final Table<Answered> table;
  private final LivePlan plan;
  private final Key key;
  private final MemberFlags flags;
  private final ToIntFunction<Bytes> numbering;
  private final boolean hasRows;
  private final Set<Bytes> awaited;
  private final SortedMap<Integer, Bytes> stored = new TreeMap<>();

  private AwaitedAnswers(
      Round round, Collection<Bytes> parties, ToIntFunction<Bytes> numbering, boolean hasRows) {
    this.table = round.context().answered;
    this.plan = round.plan();
    this.key = round.key();
    this.flags = round.flags();
    this.awaited = new HashSet<>(parties);
    this.numbering = numbering;
    this.hasRows = hasRows;
  }

  /** The set's parties. Unless they seal pads, a flag is stored for each, which is cheaper. */
  public static AwaitedAnswers ofControllers(Round round, WindowSet set) {
    LivePlan plan = round.plan();
    return new AwaitedAnswers(
        round,
        set.parties(),
        party -> plan.firstMemberOf(party).orElseThrow().index(),
        plan.plan().recipient() != null);
  }

  /** The plan's trustees, or its light server. */
  public static AwaitedAnswers ofThirdParties(Round round) {
    List<Bytes> parties = round.plan().thirdPartyIds();
    return new AwaitedAnswers(round, parties, parties::indexOf, true);
  }

  void load() {
    awaited.removeIf(this::load);
  }

  public int missing() {
    return awaited.size();
  }

  public boolean awaits(Bytes party) {
    return awaited.contains(party);
  }

  /** Whether an answer has a seal exactly if it needs one. */
  public boolean fits(Bytes sealedPad) {
    return sealedPad.length() == (plan.plan().recipient() == null ? 0 : RecipientPad.SEALED_LENGTH);
  }

  /** Returns false if the party is not awaited. */
  public boolean add(Bytes party, Bytes sealedPad) {
    boolean first = awaited.remove(party);
    if (first && hasRows) {
      stored.put(numbering.applyAsInt(party), sealedPad);
      table.put(key.and(numbering.applyAsInt(party)), new Answered(sealedPad));
    } else if (first) {
      flags.set(numbering.applyAsInt(party), MemberFlags.TOKEN);
      flags.save();
    }
    return first;
  }

  List<Bytes> sealedPads() {
    return List.copyOf(stored.values());
  }

  void delete() {
    stored.keySet().forEach(number -> table.delete(key.and(number)));
  }

  private boolean load(Bytes party) {
    int number = numbering.applyAsInt(party);
    if (!hasRows) {
      return flags.has(number, MemberFlags.TOKEN);
    }
    table.get(key.and(number)).ifPresent(row -> stored.put(number, row.sealedPad()));
    return stored.containsKey(number);
  }
}
