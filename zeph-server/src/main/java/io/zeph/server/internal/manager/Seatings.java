package io.zeph.server.internal.manager;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.roster.RosterPages;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.wire.FormatId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Stores the {@link Seating} of each group whose roster changes by difference. */
final class Seatings {
  record Stored(String route, Bytes plan, Protocol protocol, RosterPages.Index index) {}

  record Page(List<Seating.Taken> seats) {}

  private final Table<Stored> table;
  private final RosterPages<Seating.Taken> pages;
  private final Map<String, Seating> byRoute = new HashMap<>();

  Seatings(Store store) {
    table = new Table<>(store, FormatId.SEATING, Stored.class);
    pages =
        new RosterPages<>(
            new Table<>(store, FormatId.PAGE_OF_SEATS, Page.class).asPages(Page::new, Page::seats));
    table
        .all()
        .forEach(
            stored ->
                byRoute.put(
                    stored.route(),
                    new Seating(stored.plan(), stored.protocol(), pages.load(stored.index()))));
  }

  Optional<Seating> of(String route) {
    return Optional.ofNullable(byRoute.get(route));
  }

  void put(String route, Seating seating) {
    table.put(
        Key.of(route),
        new Stored(route, seating.plan(), seating.protocol(), pages.store(seating.seats())));
    Seating replaced = byRoute.put(route, seating);
    if (replaced != null) {
      pages.release(replaced.seats());
    }
  }

  void remove(String route) {
    Seating seating = byRoute.remove(route);
    if (seating != null) {
      table.delete(Key.of(route));
      pages.release(seating.seats());
    }
  }
}
