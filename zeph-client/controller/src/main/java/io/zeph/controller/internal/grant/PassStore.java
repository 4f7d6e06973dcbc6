package io.zeph.controller.internal.grant;

import io.zeph.controller.PassInfo;
import io.zeph.party.internal.ledger.Ledger;
import java.time.Instant;
import java.util.List;

/** The ledger's table of passes. A reader's newest opens all that its earlier ones did. */
record PassStore(Ledger ledger) {
  void put(PassInfo pass) {
    ledger.update(
        """
        INSERT INTO pass VALUES (?, ?, ?, ?) ON CONFLICT (stream, reader) DO UPDATE
          SET until_millis = max(pass.until_millis, excluded.until_millis),
            expires_at = max(pass.expires_at, excluded.expires_at)
        """,
        pass.stream(),
        pass.reader(),
        pass.until().toEpochMilli(),
        pass.expiresAt().toEpochMilli());
  }

  List<PassInfo> ofStream(String stream) {
    return ledger.query(
        "SELECT reader, until_millis, expires_at FROM pass WHERE stream = ? ORDER BY expires_at"
            + " DESC",
        row ->
            new PassInfo(
                stream,
                row.getString(1),
                Instant.ofEpochMilli(row.getLong(2)),
                Instant.ofEpochMilli(row.getLong(3))),
        stream);
  }
}
