package io.zeph.server.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.history.Holding;
import io.zeph.shared.internal.history.Reply;
import io.zeph.shared.internal.history.SignedOrder;
import io.zeph.shared.internal.history.Terms;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The grants of one partition's streams, found by stream and by grantee. */
final class Grants {
  private static final int HOLDINGS_PER_ANSWER = 1000;

  /** Some orders read all of a stream's grants in one step. */
  private static final long MAX_BYTES_PER_STREAM = 32 << 20;

  record StoredGrant(Terms terms, SignedOrder signed) {}

  record HeldGrant(Bytes grantee, Holding holding) {}

  private final Table<StoredGrant> byStream;
  private final Table<HeldGrant> byGrantee;

  Grants(Store state) {
    byStream = new Table<>(state, FormatId.STORED_GRANT, StoredGrant.class);
    byGrantee = new Table<>(state, FormatId.HELD_GRANT, HeldGrant.class);
  }

  /** Returns false if the stream has too many others. */
  boolean put(String stream, Terms terms, SignedOrder signed) {
    if (!hasRoom(stream, terms)) {
      return false;
    }
    Bytes grantee = terms.grantee().id();
    byStream.put(key(stream, grantee, terms.id()), new StoredGrant(terms, signed));
    byGrantee.put(
        heldKey(grantee, stream, terms.id()),
        new HeldGrant(grantee, new Holding(stream, terms.id(), terms.view())));
    return true;
  }

  Optional<StoredGrant> find(String stream, PublicKeys grantee, Bytes id) {
    return id.length() == Terms.ID_LENGTH
        ? byStream.get(key(stream, grantee.id(), id))
        : Optional.empty();
  }

  void remove(String stream, PublicKeys grantee, Bytes id) {
    if (find(stream, grantee, id).isPresent()) {
      byStream.delete(key(stream, grantee.id(), id));
      byGrantee.delete(heldKey(grantee.id(), stream, id));
    }
  }

  void removeIf(String stream, Predicate<StoredGrant> unwanted) {
    List<Terms> all = new ArrayList<>();
    byStream.scan(
        Key.of(stream),
        Key.of(stream).and(-1),
        each -> !unwanted.test(each) || all.add(each.terms()));
    all.forEach(terms -> remove(stream, terms.grantee(), terms.id()));
  }

  /** A page of a reader's grants, on one stream or, for the empty one, on all. */
  Reply holdings(PublicKeys reader, String stream, @Nullable Holding after, int shard, int shards) {
    Bytes grantee = reader.id();
    Key prefix = stream.isEmpty() ? Key.of(grantee) : Key.of(grantee).and(Bytes.utf8(stream));
    List<Holding> page = new ArrayList<>();
    boolean all =
        byGrantee.scan(
            after == null ? prefix : heldKey(grantee, after.stream(), after.grant()).and(0),
            prefix.and(-1),
            each -> page.add(each.holding()) && page.size() < HOLDINGS_PER_ANSWER);
    return new Reply.Holdings(shard, shards, page, !all);
  }

  private boolean hasRoom(String stream, Terms wanted) {
    LongSummaryStatistics others = new LongSummaryStatistics();
    byStream.scan(
        Key.of(stream),
        Key.of(stream).and(-1),
        each -> {
          if (!each.terms().id().equals(wanted.id())
              || !each.terms().grantee().equals(wanted.grantee())) {
            others.accept(
                (long) each.signed().encoded().length() + each.signed().sealedKeys().length());
          }
          return others.getSum() < MAX_BYTES_PER_STREAM;
        });
    return others.getCount() < Terms.MAX_PER_STREAM && others.getSum() < MAX_BYTES_PER_STREAM;
  }

  private static Key key(String stream, Bytes grantee, Bytes id) {
    return Key.of(stream).and(grantee).and(id);
  }

  private static Key heldKey(Bytes grantee, String stream, Bytes id) {
    return Key.of(grantee).and(Bytes.utf8(stream)).and(id);
  }
}
