package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.Post;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.wire.FormatId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The messages that gave trustees a plan and its roster, kept for one that has lost them. */
final class TrusteePapers {
  /** Each waiting window reports the same loss. */
  private static final long RESEND_SPACING_MILLIS = 10_000;

  private final Table<ToCoordinator.Paper> table;
  private final Post post;
  private final Map<Bytes, Long> resentAt = new HashMap<>();

  TrusteePapers(Store store, Post post) {
    this.table = new Table<>(store, FormatId.TRUSTEES_PAPER, ToCoordinator.Paper.class);
    this.post = post;
  }

  void add(ToCoordinator.Paper paper) {
    table.put(Key.of(paper.plan()).and(paper.number()), paper);
  }

  void resend(Bytes plan, long now) {
    Long last = resentAt.get(plan);
    if (last == null || Math.abs(now - last) >= RESEND_SPACING_MILLIS) {
      resentAt.put(plan, now);
      forEach(plan, paper -> post.toTrustees(paper.message().toArray()));
    }
  }

  void remove(Bytes plan) {
    resentAt.remove(plan);
    forEach(plan, paper -> table.delete(Key.of(plan).and(paper.number())));
  }

  private void forEach(Bytes plan, Consumer<ToCoordinator.Paper> action) {
    for (int number = 0; ; number++) {
      Optional<ToCoordinator.Paper> paper = table.get(Key.of(plan).and(number));
      if (paper.isEmpty()) {
        return;
      }
      action.accept(paper.get());
    }
  }
}
