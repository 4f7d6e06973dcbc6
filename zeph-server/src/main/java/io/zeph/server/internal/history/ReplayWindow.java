package io.zeph.server.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.history.StorageCommand;
import io.zeph.shared.internal.wire.WireName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The latest commands that were carried out for one stream, kept to detect repeats. Kafka can
 * reorder those that are sent again after a failure, so a lower version alone does not make a
 * command a repeat.
 *
 * @param floor no command up to this version is remembered
 * @param recent by rising version
 */
@WireName("Obeyed")
record ReplayWindow(long floor, List<ReplayWindow.Entry> recent) {
  static final ReplayWindow NOTHING = new ReplayWindow(0, List.of());

  private static final int REMEMBERED = 64;
  private static final Bytes RULE = Bytes.utf8("rule");

  /** A command's version, and the grant or rule that it settles; empty for other commands. */
  record Entry(long version, Bytes subject) {
    boolean sharesSubjectWith(Entry other) {
      return subject.length() > 0 && subject.equals(other.subject);
    }
  }

  /** Whether a command is a copy, may be one, or has been overtaken by one on the same subject. */
  boolean isReplay(SignedCommand.Body body) {
    Entry next = entryOf(body);
    // Repeating a revocation or deletion is harmless, but dropping one would leave data readable.
    // So only an exact copy is refused.
    if (body.command() instanceof StorageCommand.Revoke
        || body.command() instanceof StorageCommand.Delete) {
      return recent.contains(next);
    }
    return next.version <= floor
        || recent.stream()
            .anyMatch(
                each ->
                    each.equals(next)
                        || (each.sharesSubjectWith(next) && each.version >= next.version));
  }

  ReplayWindow with(SignedCommand.Body body) {
    Entry next = entryOf(body);
    List<Entry> all = new ArrayList<>(recent);
    all.removeIf(each -> each.sharesSubjectWith(next) && each.version <= next.version);
    all.add(next);
    all.sort(Comparator.comparing(Entry::version));
    long forgotten = all.size() > REMEMBERED ? all.remove(0).version : 0;
    // After RevokeOthers, an older grant that arrives late must not take effect.
    long revokedUpTo = body.command() instanceof StorageCommand.RevokeOthers ? body.version() : 0;
    return new ReplayWindow(Math.max(floor, Math.max(forgotten, revokedUpTo)), all);
  }

  private static Entry entryOf(SignedCommand.Body body) {
    Bytes subject = Bytes.EMPTY;
    if (body.command() instanceof StorageCommand.Grant grant) {
      subject = grant.terms().id();
    } else if (body.command() instanceof StorageCommand.Revoke revoke) {
      subject = revoke.id();
    } else if (body.command() instanceof StorageCommand.Retention) {
      subject = RULE;
    }
    return new Entry(body.version(), subject);
  }
}
