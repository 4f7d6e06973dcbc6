package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.release.RecipientPad;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Table;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Who must still answer a fixed set, and what the others have sealed for a recipient. The parties
 * are the plan's trustees or, without any, the set's controllers.
 */
final class AwaitedAnswers {
  /** A party's answer has been added. The pad is empty unless the plan names a recipient. */
  record Answered(Bytes sealedPad) {}

  private final Table<Answered> table;
  private final LivePlan plan;
  private final Key key;
  private final MemberFlags flags;
  private final Set<Bytes> awaited;
  private final SortedMap<Integer, Bytes> stored = new TreeMap<>();

  AwaitedAnswers(
      CoordinatorContext context, LivePlan plan, Key key, MemberFlags flags, WindowSet members) {
    this.table = context.answered;
    this.plan = plan;
    this.key = key;
    this.flags = flags;
    this.awaited = new HashSet<>(plan.hasTrustees() ? plan.trusteeIds() : members.controllers());
  }

  void load() {
    awaited.removeIf(this::load);
  }

  int missing() {
    return awaited.size();
  }

  boolean awaits(Bytes party) {
    return awaited.contains(party);
  }

  /** Whether an answer has a seal exactly if it needs one. */
  boolean fits(Bytes sealedPad) {
    return sealedPad.length() == (plan.plan().recipient() == null ? 0 : RecipientPad.SEALED_LENGTH);
  }

  /** Returns false if the party is not awaited. */
  boolean add(Bytes party, Bytes sealedPad) {
    boolean first = awaited.remove(party);
    if (first && needsRows()) {
      stored.put(numberOf(party), sealedPad);
      table.put(key.and(numberOf(party)), new Answered(sealedPad));
    } else if (first) {
      flags.set(numberOf(party), MemberFlags.TOKEN);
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
    int number = numberOf(party);
    if (!needsRows()) {
      return flags.has(number, MemberFlags.TOKEN);
    }
    table.get(key.and(number)).ifPresent(row -> stored.put(number, row.sealedPad()));
    return stored.containsKey(number);
  }

  /** Otherwise a flag is enough, which is much cheaper. */
  private boolean needsRows() {
    return plan.hasTrustees() || plan.plan().recipient() != null;
  }

  private int numberOf(Bytes party) {
    return plan.hasTrustees()
        ? plan.trusteeIds().indexOf(party)
        : plan.firstSeatOf(party).orElseThrow().index();
  }
}
