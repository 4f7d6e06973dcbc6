package io.zeph.server.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.query.internal.result.Distribution;
import io.zeph.query.internal.sealed.QuerySource;
import org.junit.jupiter.api.Test;

class QueryCacheTest {
  @Test
  void bind_topKStoredByTheFirstRelease_givesTheFullestBuckets() {
    QuerySource stored =
        new QuerySource(
            "SELECT TOPK(mood, 2) FROM M WINDOW TUMBLING (SIZE 1 HOUR)",
            """
            name: M
            tick: 1h
            streamAttributes: [{name: mood, type: enum, symbols: [sad, glad], aggregations: hist}]
            """);

    Distribution top = (Distribution) new QueryCache().bind(stored).projection().outputs().get(0);

    assertThat(top.function()).isEqualTo(Distribution.Function.MOST_FREQUENT);
  }
}
