package io.zeph.crypto.internal.report;

import io.zeph.crypto.internal.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalLong;

/** The heavy server's work: it verifies reports, adds them up and opens the totals. */
public final class Reports {
  /** The identity, and the scalar 0. */
  public static final Bytes ZERO = Bytes.wrap(new byte[ReportCalls.ELEMENT_LENGTH]);

  /** The widest {@code high - low} that {@link #open} takes. */
  public static final long MAX_SPAN = 1L << 44;

  /** A report, with the context and key commitment that it must have been made under. */
  public record Submission(Bytes context, Bytes commitment, Bytes report) {}

  /** The positions of the valid submissions, and the sum of their ciphertexts for each slot. */
  public record Verdict(BitSet valid, List<Bytes> sums) {}

  private Reports() {}

  /** Whether the native library loads. If not, all that needs it throws. */
  public static boolean isAvailable() {
    return ReportCalls.isLoaded();
  }

  /**
   * A malformed submission is invalid, never an exception. One that is given twice counts twice.
   */
  public static Verdict verify(ProofStatement statement, Bytes round, List<Submission> batch) {
    ReportCalls.requireLoaded();
    List<Bytes> parts = new ArrayList<>();
    for (Submission submission : batch) {
      parts.addAll(List.of(submission.context(), submission.commitment(), submission.report()));
    }
    List<Bytes> labels = statement.labels();
    byte[] result =
        ReportCalls.verify(
            statement.code(),
            ReportCalls.arrays(labels),
            round.toArray(),
            ReportCalls.arrays(parts));
    BitSet valid = new BitSet(batch.size());
    for (int i = 0; i < batch.size(); i++) {
      valid.set(i, result[result.length - batch.size() + i] == 1);
    }
    return new Verdict(valid, ReportCalls.split(result, labels.size()));
  }

  /** Throws an {@link IllegalArgumentException} unless every point is canonical. */
  public static Bytes addPoints(List<Bytes> points) {
    ReportCalls.requireLoaded();
    return Bytes.wrap(ReportCalls.addPoints(ReportCalls.join(points)));
  }

  /** Throws an {@link IllegalArgumentException} unless every scalar is canonical. */
  public static Bytes addScalars(List<Bytes> scalars) {
    ReportCalls.requireLoaded();
    return Bytes.wrap(ReportCalls.addScalars(ReportCalls.join(scalars)));
  }

  public static boolean isPoint(Bytes bytes) {
    ReportCalls.requireLoaded();
    return ReportCalls.isPoint(bytes.toArray());
  }

  public static boolean isScalar(Bytes bytes) {
    ReportCalls.requireLoaded();
    return ReportCalls.isScalar(bytes.toArray());
  }

  /**
   * The value of a row, or nothing if it is outside the bounds or the answer does not fit the
   * total. Finding nothing takes the longest.
   *
   * @param total the sum of the row's slots, over a set of devices
   * @param offsets the sum of that set's offsets
   * @param answer the light server's, for that set and row
   * @param noise the heavy server's. It is added before the search, whose outcome and time would
   *     otherwise tell a lying light server of the total without it.
   */
  public static OptionalLong open(
      Bytes round,
      List<Bytes> labels,
      Bytes total,
      Bytes offsets,
      Bytes answer,
      long noise,
      long low,
      long high) {
    ReportCalls.requireLoaded();
    long[] found =
        ReportCalls.open(
            round.toArray(),
            ReportCalls.arrays(labels),
            total.toArray(),
            offsets.toArray(),
            answer.toArray(),
            noise,
            low,
            high);
    return Arrays.stream(found).findFirst();
  }
}
