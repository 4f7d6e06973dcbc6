package io.zeph.controller.internal.owner;

import org.jspecify.annotations.Nullable;

/**
 * The owners who were dealt out to one of the host's parties. They delegate to it once there are
 * two. Until then the only one acts for itself, which spares its peers a signature check.
 */
final class OwnerGroup {
  private final int number;
  private final HostedParty party;
  private int size;
  private boolean delegates;
  private @Nullable HostedOwner only;

  OwnerGroup(int number, HostedParty party) {
    this.number = number;
    this.party = party;
  }

  int number() {
    return number;
  }

  HostedParty party() {
    return party;
  }

  boolean isEmpty() {
    return size == 0;
  }

  boolean delegates() {
    return delegates;
  }

  /** The owner who acts for itself, if there is one. */
  @Nullable HostedOwner only() {
    return only;
  }

  void add(HostedOwner owner) {
    delegates |= ++size > 1;
    only = delegates ? null : owner;
  }

  void remove() {
    size--;
    only = null;
  }
}
