package io.zeph.query.internal.sealed;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.release.RecipientPad;
import io.zeph.query.internal.result.CellThreshold;
import io.zeph.query.internal.result.Release;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.result.ShownTotals;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.shared.internal.plan.Distortion;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one plan released for a window. A row is the sum of its parts, which come from disjoint sets
 * of streams.
 *
 * @param output with a recipient, plus the pads whose keys are sealed in {@code sealedPads}
 * @param threshold null if no cell is suppressed
 */
public record RowPart(
    Bytes plan,
    Words output,
    List<Bytes> sealedPads,
    int noiseShares,
    int honest,
    List<Distortion> distortions,
    @Nullable CellThreshold threshold) {

  public static RowPart of(Bytes plan, Release release, List<Bytes> sealedPads) {
    return new RowPart(
        plan,
        Words.wrap(release.output()),
        List.copyOf(sealedPads),
        release.noiseShares(),
        release.honest(),
        release.distortions(),
        release.threshold());
  }

  /** The released row of one or more parts, or the sealed row if the query names a recipient. */
  public static Row row(
      BoundQuery query,
      QuerySource source,
      Map<String, String> labels,
      Window window,
      List<RowPart> parts,
      int contributors) {
    if (query.recipient() != null) {
      return new SealedRow(source, labels, window, contributors, parts).toRow(query);
    }
    List<Release> releases =
        parts.stream().map(part -> part.release(part.output.array(), contributors)).toList();
    return query.projection().released(labels, window, releases, contributors);
  }

  /** What derived queries may read of the row of some parts that are not sealed. */
  public static ShownTotals shown(BoundQuery query, List<RowPart> parts) {
    return query
        .projection()
        .shownSeries()
        .of(parts.stream().map(part -> part.release(part.output.array(), 0)).toList());
  }

  /** Empty if a pad was not sealed to this recipient, for this plan and window. */
  Optional<Release> open(PrivateKeys recipient, Window window, int contributors) {
    long[] words = output.array().clone();
    for (Bytes sealed : sealedPads) {
      if (!RecipientPad.remove(recipient, plan, window.start(), sealed, words)) {
        return Optional.empty();
      }
    }
    return sealedPads.isEmpty() ? Optional.empty() : Optional.of(release(words, contributors));
  }

  private Release release(long[] words, int contributors) {
    return new Release(words, contributors, noiseShares, honest, distortions, threshold);
  }
}
