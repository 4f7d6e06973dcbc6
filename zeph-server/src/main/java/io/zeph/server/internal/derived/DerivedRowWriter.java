package io.zeph.server.internal.derived;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.query.internal.derived.Derivation;
import io.zeph.query.internal.derived.DerivedRow;
import io.zeph.query.internal.derived.SourceRow;
import io.zeph.query.internal.result.Row;
import io.zeph.server.internal.message.Feed;
import io.zeph.server.internal.message.FeedMessage;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.runtime.QueryMetrics;
import java.nio.charset.StandardCharsets;

/** Writes a derived query's rows, and keeps them for the queries that read them in turn. */
final class DerivedRowWriter {
  private static final int DIGEST_LENGTH = 16;

  private final HomeContext context;
  private final FeedMessage.Derive query;
  private final Derivation derivation;
  private final DerivedTables tables;

  DerivedRowWriter(
      HomeContext context, FeedMessage.Derive query, Derivation derivation, DerivedTables tables) {
    this.context = context;
    this.query = query;
    this.derivation = derivation;
    this.tables = tables;
  }

  /** Whether a window and group have had their one released row. */
  boolean isFinal(Position position) {
    return !derivation.query().emitChanges() && tables.written(position).released();
  }

  /** Writes nothing if the last row said the same. */
  void write(Position position, DerivedRow sum) {
    DerivedTables.Written last = tables.written(position);
    Row row = sum.row();
    Bytes digest =
        Hashes.sha256("zeph/v1/derived-row", row.json().getBytes(StandardCharsets.UTF_8))
            .prefix(DIGEST_LENGTH);
    // As a tombstone does in ksqlDB, a filtered row takes the place of one that was written.
    if (digest.equals(last.digest()) || (row.isFiltered() && last.rows() == 0 && !sum.isMarked())) {
      if (row.isFiltered()) {
        // Its readers must learn whether a part is missing, which the row does not say.
        keep(position, sum, row);
      }
      tables.save(last);
      return;
    }
    if (!send(row, last.rows())) {
      row = sum.withheld(Withheld.RESULT_TOO_LARGE.code());
      send(row, last.rows());
    }
    SourceRow kept = keep(position, sum, row);
    tables.save(
        new DerivedTables.Written(
            position, last.rows() + 1, kept.status() == SourceRow.Status.RELEASED, digest));
    count(kept);
    context.outbox().requestCommit();
  }

  private SourceRow keep(Position position, DerivedRow sum, Row row) {
    SourceRow kept = sum.asSource(position.group(), row);
    context.feeder().keep(new Feed(query.launch(), true), kept);
    return kept;
  }

  private boolean send(Row row, int revision) {
    return context
        .outbox()
        .result(query.name(), query.launch(), derivation.query(), derivation.encode(row, revision));
  }

  /** A hopping query without a source is counted by its steps. */
  private void count(SourceRow row) {
    if (query.source().launch() == query.launch()) {
      return;
    }
    QueryMetrics metrics = context.service().queryMetrics();
    if (row.status() == SourceRow.Status.WITHHELD) {
      metrics.withheld(query.name(), row.reason());
    } else {
      metrics.released(query.name(), row.window().end());
    }
  }
}
