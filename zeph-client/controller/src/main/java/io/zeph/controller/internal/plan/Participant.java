package io.zeph.controller.internal.plan;

import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.shared.internal.message.RosterEntry;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One of the host's owners in one plan. */
public final class Participant {
  private final HeldPlan plan;
  private final HostedOwner owner;
  private final MacKey channel;
  private final Map<Integer, LocalMember> members = new TreeMap<>();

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

  /** The key that authenticates this plan's messages between the owner and the service. */
  public MacKey channel() {
    return channel;
  }

  /**
   * Every entry of the roster that names this owner's controller, whether it has the stream or not.
   */
  public Collection<LocalMember> members() {
    return members.values();
  }

  public @Nullable LocalMember member(int index) {
    return members.get(index);
  }

  /** Null if there is a member with this index already. */
  @Nullable LocalMember addMember(int index, RosterEntry entry) {
    LocalMember member = new LocalMember(this, index, entry);
    return members.putIfAbsent(index, member) == null ? member : null;
  }
}
