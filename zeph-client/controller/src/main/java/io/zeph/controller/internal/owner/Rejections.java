package io.zeph.controller.internal.owner;

import io.zeph.controller.StreamInfo;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.message.RejectionNotice;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the transformer says it has set aside. Owners are shown this, and nothing depends on it. */
public final class Rejections {
  private static final Logger LOG = LoggerFactory.getLogger(Rejections.class);
  private static final String ANNOTATION = "annotation";
  private static final Map<Long, String> OTHER_SUBJECTS =
      Map.of(RejectionNotice.RECORD, "record", RejectionNotice.ORDER, "order");

  /** Nothing takes the place of a record or a command, so those notices expire. */
  private static final Duration OTHERS_SHOWN = Duration.ofDays(7);

  private Rejections() {}

  /** Takes any bytes that start as a {@link RejectionNotice} does. */
  public static void receive(PartyContext context, OwnerStore owners, byte[] message) {
    RejectionNotice notice = RejectionNotice.FORMAT.tryDecode(message).orElse(null);
    if (notice == null) {
      return;
    }
    OwnedStream stream = owners.findStream(notice.stream()).orElse(null);
    String subject = OTHER_SUBJECTS.getOrDefault(notice.version(), ANNOTATION);
    if (stream == null
        || !stream.owner().id().equals(notice.controller())
        || (subject.equals(ANNOTATION) && notice.version() < stream.announcedVersion)
        || !notice.reason().matches("[a-z_]{1,64}")
        || !context
            .service()
            .keys()
            .verify(
                RejectionNotice.LABEL,
                notice.signedBytes(context.settings().topics().deployment()),
                notice.signature())) {
      return;
    }

    LOG.warn(
        "The server set aside the latest {} of {}: {}", subject, stream.name(), notice.reason());
    context
        .ledger()
        .update(
            "INSERT OR REPLACE INTO rejection VALUES (?, ?, ?, ?)",
            stream.name(),
            subject,
            notice.reason(),
            notice.atMillis());
  }

  public static List<StreamInfo.Rejection> of(PartyContext context, OwnedStream stream) {
    return context
        .ledger()
        .query(
            "SELECT subject, reason, at_millis FROM rejection WHERE stream = ? AND (subject = ? OR"
                + " at_millis > ?) ORDER BY subject",
            row ->
                new StreamInfo.Rejection(
                    row.getString(1), row.getString(2), Instant.ofEpochMilli(row.getLong(3))),
            stream.name(),
            ANNOTATION,
            context.now() - OTHERS_SHOWN.toMillis());
  }

  /** A new annotation takes the place of one that was set aside. */
  static void onAnnounced(PartyContext context, OwnedStream stream, long version) {
    stream.announcedVersion = version;
    context
        .ledger()
        .update(
            "DELETE FROM rejection WHERE stream = ? AND subject = ?", stream.name(), ANNOTATION);
  }
}
