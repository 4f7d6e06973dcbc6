package io.zeph.controller.internal.audit;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Something that happened to an owner, before it has a place in the chain. */
public final class AuditEvent {
  final Map<String, Object> fields = new LinkedHashMap<>();

  public AuditEvent(String name) {
    fields.put("event", name);
  }

  /** An event that concerns one stream. */
  public static AuditEvent of(String name, String stream) {
    return new AuditEvent(name).with("stream", stream);
  }

  /** Adds a time, or anything that JSON has. A null is left out. */
  public AuditEvent with(String field, @Nullable Object value) {
    if (value != null) {
      fields.put(field, value instanceof Instant time ? time.toString() : value);
    }
    return this;
  }

  /** Says that it is told from what a ledger held before it kept a chain. */
  public AuditEvent reconstructed() {
    return with("reconstructed", true);
  }
}
