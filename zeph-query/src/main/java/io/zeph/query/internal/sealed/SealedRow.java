package io.zeph.query.internal.sealed;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.release.RecipientPad;
import io.zeph.query.internal.result.CellThreshold;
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
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A released window whose total only its recipient can open. It holds all else that the row is made
 * from, so the recipient needs nothing but its key.
 *
 * @param padded the output, plus the pads whose keys are sealed in {@code sealedPads}
 * @param threshold null if no cell is suppressed
 */
@Changed(in = 2, was = SealedRow.SealedRowV1.class)
public record SealedRow(
    QuerySource source,
    Map<String, String> labels,
    Bytes plan,
    Window window,
    Words padded,
    List<Bytes> sealedPads,
    int contributors,
    int noiseShares,
    int honest,
    List<Distortion> distortions,
    @Nullable CellThreshold threshold) {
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
      return new SealedRow(
          source,
          labels,
          plan,
          window,
          padded,
          sealedPads,
          contributors,
          noiseShares,
          honest,
          distortions,
          null);
    }
  }

  public static SealedRow of(
      QuerySource source,
      Map<String, String> labels,
      Bytes plan,
      Window window,
      Release release,
      List<Bytes> sealedPads) {
    return new SealedRow(
        source,
        labels,
        plan,
        window,
        Words.wrap(release.output()),
        sealedPads,
        release.contributors(),
        release.noiseShares(),
        release.honest(),
        release.distortions(),
        release.threshold());
  }

  /** Whether a row with the seals of so many parties fits a message. */
  public static boolean fits(
      QuerySource source, Map<String, String> labels, Bytes planId, Plan plan, int parties) {
    Release none = new Release(new long[0], 0, 0, 0, plan.distortions());
    long fixed =
        FORMAT.encode(of(source, labels, planId, new Window(0, 0), none, List.of())).length;
    long bytes =
        fixed
            + (long) Long.BYTES * plan.outputWidth()
            + parties * (RecipientPad.SEALED_LENGTH + 2L);
    return bytes * 4 / 3 + fixed + OTHER_BYTES <= Topics.MAX_MESSAGE_BYTES;
  }

  /** What the topic holds: the window and the group in the clear, and all of this in Base64. */
  public Row toRow(BoundQuery query) {
    return query
        .projection()
        .sealed(
            labels, window, contributors, Base64.getEncoder().encodeToString(FORMAT.encode(this)));
  }

  /** Empty if a pad was not sealed to this recipient, for this plan and window. */
  public Optional<Release> open(PrivateKeys recipient) {
    long[] output = padded.array().clone();
    for (Bytes sealed : sealedPads) {
      if (!RecipientPad.remove(recipient, plan, window.start(), sealed, output)) {
        return Optional.empty();
      }
    }
    return sealedPads.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Release(output, contributors, noiseShares, honest, distortions, threshold));
  }
}
