package io.zeph.query.internal.result;

import java.util.Collection;
import java.util.Comparator;

/**
 * How large a cell's totals must be to prove that enough owners had a value in it. Each stream adds
 * an encrypted bit that says whether it had one.
 *
 * @param bits the least such total of those bits
 * @param mostBits the greatest true total; bits that a trustee left masked lie beyond it
 * @param readings the least such count, for devices that give no bits
 */
public record CellThreshold(long bits, long mostBits, long readings) {
  /**
   * An owner's streams in the set: those that count towards the minimum population, and those that
   * report whether they had a value.
   */
  public record Holder(int streams, int withBits) {}

  /**
   * Assumes that the owners with the most streams hold the cell, and that public streams fill it.
   *
   * @param perStream the most readings that a stream can have in the window
   */
  public static CellThreshold of(
      int holders, Collection<Holder> owners, int publicStreams, long perStream) {
    long streams =
        publicStreams
            + owners.stream()
                .map(Holder::streams)
                .sorted(Comparator.reverseOrder())
                .limit(holders)
                .mapToLong(each -> each)
                .sum();
    long bitsOfTooFew =
        owners.stream()
            .map(Holder::withBits)
            .sorted(Comparator.reverseOrder())
            .limit(holders - 1L)
            .mapToLong(each -> each)
            .sum();
    return new CellThreshold(
        bitsOfTooFew + 1,
        publicStreams + owners.stream().mapToLong(Holder::streams).sum(),
        streams > Long.MAX_VALUE / perStream ? Long.MAX_VALUE : streams * perStream);
  }

  boolean isMetByBits(long total) {
    return total >= bits && total <= mostBits;
  }
}
