package io.zeph.server.internal.manager;

import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.message.OldSchemas;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaDefaults;
import java.time.Duration;
import java.util.List;

/**
 * Tells controllers every hour which schemas keep the defaults of release 0.1.0. An empty {@link
 * OldSchemas} is sent too, since a new controller reads the requests topic until it finds one.
 */
final class OldSchemaNotes {
  private static final long PERIOD_MILLIS = Duration.ofHours(1).toMillis();

  private final ServiceContext service;
  private final ServerOutbox outbox;
  private final Catalog catalog;
  private long dueAt;

  OldSchemaNotes(ServiceContext service, ServerOutbox outbox, Catalog catalog) {
    this.service = service;
    this.outbox = outbox;
    this.catalog = catalog;
    this.dueAt = service.trust().mayHaveOldSchemas() ? 0 : Long.MAX_VALUE;
  }

  long dueAt() {
    return dueAt;
  }

  void tick(long now) {
    if (now >= dueAt) {
      List<String> names =
          catalog.schemas().stream().filter(SchemaDefaults::matterTo).map(Schema::name).toList();
      outbox.toController(
          OldSchemas.PARTITION,
          OldSchemas.FORMAT.encode(OldSchemas.signed(service.topics(), names, service.keys())));
      dueAt = now + PERIOD_MILLIS;
    }
  }
}
