package io.zeph.controller.internal.plan;

import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.crypto.internal.mask.Masker;
import io.zeph.crypto.internal.mask.TrusteeKey;
import io.zeph.shared.internal.message.RosterEntry;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One of the host's controllers in one plan. */
public final class Participant {
  private final HeldPlan plan;
  private final HostedOwner owner;
  private final MacKey channel;
  private final Map<Integer, LocalMember> seats = new TreeMap<>();
  private @Nullable Masker masker;
  private @Nullable List<TrusteeKey> trusteeKeys;

  Participant(HeldPlan plan, HostedOwner owner, MacKey channel) {
    this.plan = plan;
    this.owner = owner;
    this.channel = channel;
  }

  public HeldPlan plan() {
    return plan;
  }

  public HostedOwner owner() {
    return owner;
  }

  public MacKey channel() {
    return channel;
  }

  /** Every entry of the roster that names this controller, whether it has the stream or not. */
  public Collection<LocalMember> seats() {
    return seats.values();
  }

  public @Nullable LocalMember seat(int member) {
    return seats.get(member);
  }

  public Masker masker() {
    if (masker == null) {
      masker = owner.pairSecrets().masker(plan.id(), plan.roster().controllers());
    }
    return masker;
  }

  /** One for each of the plan's trustees, or a {@link WeakKeyException}. */
  public List<TrusteeKey> trusteeKeys() {
    if (trusteeKeys == null) {
      trusteeKeys =
          plan.trustees().stream().map(each -> owner.trusteeKey(each.keys(), plan.id())).toList();
    }
    return trusteeKeys;
  }

  boolean lacksMasker() {
    return masker == null;
  }

  boolean addSeat(int member, RosterEntry entry) {
    return seats.putIfAbsent(member, new LocalMember(this, member, entry)) == null;
  }

  void close() {
    seats.values().forEach(LocalMember::close);
    if (masker != null) {
      masker.close();
    }
  }
}
