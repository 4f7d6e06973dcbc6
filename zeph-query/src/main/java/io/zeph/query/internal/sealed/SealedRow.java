package io.zeph.query.internal.sealed;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.release.RecipientPad;
import io.zeph.query.internal.result.Release;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.plan.Distortion;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Frozen;
import io.zeph.shared.internal.wire.Words;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A released window whose totals only its recipient can open. It holds all else that the row is
 * made from, so the recipient needs nothing but its key.
 */
@Changed(in = 2, was = SealedRow.SealedRowV1.class)
public record SealedRow(
    QuerySource source,
    Map<String, String> labels,
    Window window,
    int contributors,
    List<RowPart> parts) {
  public static final Format<SealedRow> FORMAT = Format.of(FormatId.SEALED_ROW, SealedRow.class);

  /** Bounds what a row holds besides its source, labels, words and seals. */
  private static final int OTHER_BYTES = 4096;

  record SealedRowV1(
      QuerySource source,
      Map<String, String> labels,
      Bytes plan,
      Window window,
      Words padded,
      List<Bytes> sealedPads,
      int contributors,
      int noiseShares,
      int honest,
      List<Distortion> distortions)
      implements Frozen<SealedRow> {
    @Override
    public SealedRow upgrade() {
      RowPart only = new RowPart(plan, padded, sealedPads, noiseShares, honest, distortions, null);
      return new SealedRow(source, labels, window, contributors, List.of(only));
    }
  }

  /** Whether a row fits a message, with its earlier parts and one with so many parties' seals. */
  public static boolean fits(
      QuerySource source,
      Map<String, String> labels,
      Bytes planId,
      Plan plan,
      int parties,
      List<RowPart> earlier) {
    RowPart empty = new RowPart(planId, Words.EMPTY, List.of(), 0, 0, plan.distortions(), null);
    long bytes =
        sizeOf(source, labels, Stream.concat(earlier.stream(), Stream.of(empty)).toList())
            + (long) Long.BYTES * plan.outputWidth()
            + parties * (RecipientPad.SEALED_LENGTH + 2L);
    long inTheClear = sizeOf(source, labels, List.of());
    return bytes * 4 / 3 + inTheClear + OTHER_BYTES <= Topics.MAX_MESSAGE_BYTES;
  }

  /** What the topic holds: the window and the group in the clear, and all of this in Base64. */
  public Row toRow(BoundQuery query) {
    return query
        .projection()
        .sealed(
            labels, window, contributors, Base64.getEncoder().encodeToString(FORMAT.encode(this)));
  }

  /** Empty unless every part was sealed to this recipient, for its plan and this window. */
  public Optional<List<Release>> open(PrivateKeys recipient) {
    List<Release> releases = new ArrayList<>();
    for (RowPart part : parts) {
      Optional<Release> release = part.open(recipient, window, contributors);
      if (release.isEmpty()) {
        return Optional.empty();
      }
      releases.add(release.get());
    }
    return releases.isEmpty() ? Optional.empty() : Optional.of(releases);
  }

  private static int sizeOf(QuerySource source, Map<String, String> labels, List<RowPart> parts) {
    return FORMAT.encode(new SealedRow(source, labels, new Window(0, 0), 0, parts)).length;
  }
}
