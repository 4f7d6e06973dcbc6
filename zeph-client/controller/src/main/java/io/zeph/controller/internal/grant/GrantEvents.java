package io.zeph.controller.internal.grant;

import io.zeph.controller.PassInfo;
import io.zeph.controller.Retention;
import io.zeph.controller.internal.audit.AuditEvent;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.text.Durations;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Tells the audit trail who may read a stream's history, and how that history ages. */
final class GrantEvents {
  private GrantEvents() {}

  static AuditEvent grant(String name, StoredGrant grant, TickConverter ticks) {
    TickRange reach = grant.reach();
    return AuditEvent.of(name, grant.stream())
        .with("view", grant.view())
        .with("grantee", ReaderText.formatKey(grant.grantee()))
        .with("attributes", grant.attributes())
        .with("from", ticks.time(reach.from()))
        .with("until", reach.until() == TickRange.END ? null : ticks.time(reach.until()))
        .with("resolution", text(ticks.length(grant.resolution())))
        .with("raw", grant.raw())
        .with("state", grant.state().name().toLowerCase(Locale.ROOT));
  }

  static AuditEvent pass(PassInfo pass) {
    return AuditEvent.of("pass_issued", pass.stream())
        .with("reader", pass.reader())
        .with("until", pass.until())
        .with("expires_at", pass.expiresAt());
  }

  static AuditEvent retention(String stream, Retention rule) {
    return AuditEvent.of("retention_set", stream)
        .with("roll_up_after", text(rule.rollUpAfter()))
        .with("resolution", text(rule.resolution()))
        .with("delete_after", text(rule.deleteAfter()));
  }

  static @Nullable String text(@Nullable Duration length) {
    return length == null ? null : Durations.format(length.toMillis());
  }
}
