package io.zeph.server.internal.manager;

import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.wire.FormatId;
import java.util.Optional;

/** Keeps the catalog the same in memory, in the manager's store and in the catalog topic. */
public final class StoredCatalog {
  private final Catalog catalog = new Catalog();
  private final Table<CatalogEntry> entries;
  private final ServerOutbox outbox;

  StoredCatalog(Store store, ServerOutbox outbox) {
    this.entries = new Table<>(store, FormatId.STORED_CATALOG_ENTRY, CatalogEntry.class);
    this.outbox = outbox;
    entries.forEach(catalog::apply);
  }

  public Catalog catalog() {
    return catalog;
  }

  /** An entry as it was written, since the catalog in memory keeps only parts. */
  public Optional<CatalogEntry> get(String key) {
    return entries.get(Key.of(key));
  }

  public void put(CatalogEntry entry) {
    catalog.apply(entry);
    entries.put(Key.of(entry.key()), entry);
    outbox.toCatalog(entry.key(), CatalogEntry.FORMAT.encode(entry));
  }

  public void remove(String key) {
    catalog.remove(key);
    entries.delete(Key.of(key));
    outbox.toCatalog(key, null);
  }
}
