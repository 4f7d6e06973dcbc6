package io.zeph.benchmarks.micro;

import io.zeph.controller.internal.token.TokenDraft;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.stream.ColumnSet;
import io.zeph.crypto.internal.stream.ColumnSpec;
import io.zeph.crypto.internal.stream.StreamKeys;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Opening;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** A controller's token for the fitness stream's next one-tick window, with every value opened. */
@State(Scope.Thread)
public class TokenBenchmark {
  private final Schema schema = Encoding.FITNESS.schema();
  private final Credentials credentials = Encoding.FITNESS.newCredentials();
  private final SecureRandom random = new SecureRandom();
  private final MacKey channel = MacKey.of(Secret.random(32, random));
  private final OutputMap map = openAll(schema);
  private final StreamKeys keys =
      new StreamKeys(credentials.master(), credentials.stream(), credentials.epoch());
  private final ColumnSet columns =
      new ColumnSet(
          map.columns().stream().map(c -> new ColumnSpec(c.definition(), c.width())).toList(),
          schema.skipTicks());
  private final Bytes controller = Controllers.PLAN.prefix(16);
  private Mark open = mark(Encoding.START_MILLIS / schema.tickMillis(), 0);

  /** From checked marks to the tagged message. Masks have their own benchmark. */
  @Benchmark
  public Bytes token() {
    long windowStart = open.node().tick() * schema.tickMillis();
    Mark close = mark(open.node().tick() + 1, open.node().nonce().counter() + 1);
    TokenDraft draft = new TokenDraft(map.disclosure().outputWidth());
    draft.addKeys(keys, columns, List.of(open, close), map);
    open = close;
    return draft.encode(
        words ->
            new Token(
                Controllers.PLAN,
                controller,
                windowStart,
                Controllers.SET_HASH,
                Nonce.random(random),
                words,
                List.of(),
                Bytes.EMPTY),
        channel);
  }

  private static Mark mark(long tick, int counter) {
    return new Mark(new Node(tick, false, new Nonce(1, counter)), counter, Bytes.EMPTY);
  }

  private static OutputMap openAll(Schema schema) {
    List<Opening> openings = new ArrayList<>();
    for (Column column : schema.columns()) {
      openings.add(
          new Opening(column.id(), IntStream.range(0, column.width()).mapToObj(List::of).toList()));
    }
    Disclosure disclosure =
        new Disclosure(
            schema.name(),
            schema.tickMillis(),
            schema.maxEventsPerTick(),
            Disclosure.Scope.POPULATION,
            openings,
            List.of(),
            List.of(),
            new Windows(schema.tickMillis(), Windows.UTC),
            0);
    return OutputMap.resolve(disclosure, schema).value();
  }
}
