package io.zeph.server.internal.runtime;

import io.zeph.crypto.internal.identity.RevocationList;
import io.zeph.crypto.internal.identity.Revocations;
import io.zeph.crypto.internal.identity.Trust;
import java.util.function.Supplier;

/**
 * Whom one process trusts: the issuer that its operator configured, and the revocation lists that
 * its roles have stored. The issuer signs each list, so one counts even if its transaction is
 * rolled back. Thread-safe.
 */
final class ProcessTrust {
  private record View(Trust configured, Revocations stored, Trust both) {}

  private final Supplier<Trust> configured;
  private volatile View view;

  ProcessTrust(Supplier<Trust> configured) {
    this.configured = configured;
    this.view = join(configured.get(), Revocations.NONE);
  }

  @SuppressWarnings("ReferenceEquality") // Any new list makes a new object.
  Trust get() {
    View last = view;
    return last.configured() == configured.get() ? last.both() : refresh();
  }

  Revocations configured() {
    return configured.get().revocations();
  }

  Revocations stored() {
    return view.stored();
  }

  synchronized RevocationList learn(RevocationList list) {
    view = join(configured.get(), view.stored().with(list));
    return view.stored().lists().stream()
        .filter(known -> known.id().equals(list.id()))
        .findFirst()
        .orElse(list);
  }

  private synchronized Trust refresh() {
    view = join(configured.get(), view.stored());
    return view.both();
  }

  private static View join(Trust configured, Revocations stored) {
    Trust both = configured;
    for (RevocationList list : stored.lists()) {
      both = both.with(list);
    }
    return new View(configured, stored, both);
  }
}
