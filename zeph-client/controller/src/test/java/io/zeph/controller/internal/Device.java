package io.zeph.controller.internal;

import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.stream.ColumnSpec;
import io.zeph.crypto.internal.stream.CountMac;
import io.zeph.crypto.internal.stream.StreamAuth;
import io.zeph.crypto.internal.stream.StreamCipher;
import io.zeph.shared.internal.message.CountLayout;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Link;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.SummedCounts;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.wire.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A producer that never restarts and takes part in every tick. */
final class Device {
  static final long CHAIN = 77;
  static final long PREFIX = 1;
  private static final long TICK = Deployment.SCHEMA.tickMillis();

  final Credentials credentials;
  final StreamAuth auth;

  Device(Credentials credentials) {
    this.credentials = credentials;
    this.auth = StreamAuth.create(credentials.master(), credentials.stream(), credentials.epoch());
  }

  Mark mark(long millis) {
    long tick = millis / TICK;
    return mark(millis, new Nonce(PREFIX, (int) tick), tick);
  }

  Mark mark(long millis, Nonce nonce, long live) {
    Node node = new Node(millis / TICK, false, nonce);
    return new Mark(node, live, auth.seal(CHAIN, node, live));
  }

  Link link(long prefix, Node resumedFrom) {
    return new Link(prefix, resumedFrom, auth.link(CHAIN, prefix, resumedFrom));
  }

  List<Mark> marks(Window window) {
    List<Mark> marks = new ArrayList<>(List.of(mark(window.start())));
    for (long at = window.start() + TICK; at <= window.end(); at += TICK) {
      if (at == window.end() || at % Deployment.DAY == 0) {
        marks.add(mark(at));
      }
    }
    return marks;
  }

  /** The sum of a window's ciphertexts of one column, when its plaintexts add up to these. */
  long[] encrypt(Column column, Window window, long... plain) {
    long[] values = Arrays.copyOf(plain, column.width());
    try (StreamCipher cipher =
        StreamCipher.create(
            credentials.master(),
            credentials.stream(),
            List.of(new ColumnSpec(column.definition(), column.width())),
            Deployment.SCHEMA.skipTicks())) {
      for (long at = window.start(); at < window.end(); at += TICK) {
        cipher.encrypt(mark(at).node(), mark(at + TICK).node(), values);
      }
    }
    return values;
  }

  /**
   * The window's proved counts, when one column's plaintexts add up to these and no other has any.
   */
  SummedCounts counts(Column column, Window window, long... plain) {
    Schema schema = SchemaParser.parse("credentials", credentials.schemaYaml());
    long[] values =
        schema.columns().stream()
            .flatMapToLong(
                each ->
                    Arrays.stream(encrypt(each, window, each.equals(column) ? plain : new long[0])))
            .toArray();
    CountLayout layout = CountLayout.of(schema);
    long[] counts = new long[layout.size()];
    layout.pick(values, counts);
    try (CountMac mac = new CountMac(auth, counts.length)) {
      return new SummedCounts(
          Words.wrap(counts),
          Words.wrap(new long[counts.length]),
          mac.of(mark(window.start()).node(), mark(window.end()).node(), counts));
    }
  }
}
