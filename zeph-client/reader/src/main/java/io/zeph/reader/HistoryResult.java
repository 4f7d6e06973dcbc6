package io.zeph.reader;

import io.zeph.shared.PolicyRefusedException;
import java.util.List;
import java.util.stream.Stream;

/**
 * A {@link HistoryQuery} that is bound to streams and a range of time. Not thread-safe, and not for
 * applications to implement.
 */
public interface HistoryResult {
  /** The ids of the streams that count: those that {@code FROM} and {@code WHERE} can match. */
  List<String> streams();

  /** Every field that a row can have, in order. */
  List<String> fields();

  /**
   * The rows, which are fetched, verified and decrypted as the stream is consumed. Windows come in
   * time order, and single readings stream by stream.
   *
   * @throws PolicyRefusedException at once, unless the grants open all that the query reads
   */
  Stream<HistoryRow> rows();

  /**
   * Whether an answer so far was not what a device had sent. Its time is withheld with the reason
   * {@code verification_failed}, and is left out of a trend.
   */
  boolean hasFailedVerification();
}
