package io.zeph.server.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.history.GrantRef;
import io.zeph.shared.internal.history.GrantTerms;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.WireName;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The grants of one partition's streams, found by stream and by grantee. */
final class GrantTable {
  private static final int GRANTS_PER_ANSWER = 1000;

  /** Some commands read all of a stream's grants in one step. */
  private static final long MAX_BYTES_PER_STREAM = 32 << 20;

  record StoredGrant(GrantTerms terms, SignedCommand signed) {}

  @WireName("HeldGrant")
  record ByGrantee(Bytes grantee, @WireName("holding") GrantRef ref) {}

  private final Table<StoredGrant> byStream;
  private final Table<ByGrantee> byGrantee;

  GrantTable(Store state) {
    byStream = new Table<>(state, FormatId.STORED_GRANT, StoredGrant.class);
    byGrantee = new Table<>(state, FormatId.HELD_GRANT, ByGrantee.class);
  }

  /** Returns false if the stream has too many others. */
  boolean put(String stream, GrantTerms terms, SignedCommand signed) {
    if (!hasRoom(stream, terms)) {
      return false;
    }
    Bytes grantee = terms.grantee().id();
    byStream.put(key(stream, grantee, terms.id()), new StoredGrant(terms, signed));
    byGrantee.put(
        granteeKey(grantee, stream, terms.id()),
        new ByGrantee(grantee, new GrantRef(stream, terms.id(), terms.view())));
    return true;
  }

  Optional<StoredGrant> find(String stream, PublicKeys grantee, Bytes id) {
    return id.length() == GrantTerms.ID_LENGTH
        ? byStream.get(key(stream, grantee.id(), id))
        : Optional.empty();
  }

  void remove(String stream, PublicKeys grantee, Bytes id) {
    if (find(stream, grantee, id).isPresent()) {
      byStream.delete(key(stream, grantee.id(), id));
      byGrantee.delete(granteeKey(grantee.id(), stream, id));
    }
  }

  void removeIf(String stream, Predicate<StoredGrant> unwanted) {
    List<GrantTerms> all = new ArrayList<>();
    byStream.scan(
        Key.of(stream),
        Key.of(stream).and(-1),
        each -> !unwanted.test(each) || all.add(each.terms()));
    all.forEach(terms -> remove(stream, terms.grantee(), terms.id()));
  }

  /** A page of a reader's grants, on one stream or, for the empty one, on all. */
  ReaderAnswer grantRefs(
      PublicKeys reader, String stream, @Nullable GrantRef after, int shard, int shards) {
    Bytes grantee = reader.id();
    Key prefix = stream.isEmpty() ? Key.of(grantee) : Key.of(grantee).and(Bytes.utf8(stream));
    List<GrantRef> page = new ArrayList<>();
    boolean all =
        byGrantee.scan(
            after == null ? prefix : granteeKey(grantee, after.stream(), after.grant()).and(0),
            prefix.and(-1),
            each -> page.add(each.ref()) && page.size() < GRANTS_PER_ANSWER);
    return new ReaderAnswer.GrantList(shard, shards, page, !all);
  }

  private boolean hasRoom(String stream, GrantTerms wanted) {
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
    return others.getCount() < GrantTerms.MAX_PER_STREAM && others.getSum() < MAX_BYTES_PER_STREAM;
  }

  private static Key key(String stream, Bytes grantee, Bytes id) {
    return Key.of(stream).and(grantee).and(id);
  }

  private static Key granteeKey(Bytes grantee, String stream, Bytes id) {
    return Key.of(grantee).and(Bytes.utf8(stream)).and(id);
  }
}
