package io.zeph.benchmarks.micro;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.crypto.internal.stream.StreamKeys;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.Sql;
import io.zeph.shared.internal.message.CountLayout;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.plan.Cell;
import io.zeph.shared.internal.plan.HolderBit;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.TextFiles;
import java.util.List;
import java.util.Random;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** What small cells add to a controller's work on one window of a fitness stream. */
@State(Scope.Thread)
public class CountsBenchmark {
  private final Schema schema = Encoding.FITNESS.schema();
  private final Credentials credentials = Encoding.newCredentials(schema, true);
  private final StreamKeys keys =
      new StreamKeys(credentials.master(), credentials.stream(), credentials.epoch());
  private final CountLayout layout = CountLayout.of(schema);
  private final long[] low = new Random(1).longs(layout.size()).toArray();
  private final long[] high = new Random(2).longs(layout.size(), 0, 10).toArray();
  private final Node first = new Node(10, false, new Nonce(1, 1));
  private final Node last = new Node(20, false, new Nonce(1, 11));
  private final Bytes mac = Bytes.of(new byte[MacField.BYTES]);

  /** Those of the example's query. */
  private final List<HolderBit> bits =
      Binder.bind(
              Sql.parseQuery(
                  "query", TextFiles.read(Checkout.resolve("examples/fitness/by-altitude.sql"))),
              List.of(schema))
          .projection()
          .cells()
          .bits();

  /** Verifies the summed counts. A wrong MAC takes as long as the right one. */
  @Benchmark
  public boolean verify() {
    return keys.verifyCounts(layout.size(), first, last, low, high, mac);
  }

  /** The holder bits, from decrypted counts. */
  @Benchmark
  public long holderBits() {
    long set = 0;
    for (HolderBit bit : bits) {
      set += bit.of(this::count);
    }
    return set;
  }

  private long count(Cell cell) {
    long count = 0;
    for (int bucket : cell.buckets()) {
      count += high[bucket];
    }
    return count;
  }
}
