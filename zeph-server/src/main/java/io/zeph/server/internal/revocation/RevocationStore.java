package io.zeph.server.internal.revocation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.RevocationList;
import io.zeph.crypto.internal.identity.Revocations;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.revocation.Assembly;
import io.zeph.shared.internal.revocation.Notice;
import io.zeph.shared.internal.wire.FormatId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * One machine's lasting copy of the issuer's revocation lists. Each part is stored as it comes,
 * since a commit can fall between two of them.
 */
public final class RevocationStore {
  record StoredPart(Notice.Part part) {}

  private final ServiceContext service;
  private final Table<StoredPart> table;
  private final Assembly assembly = new Assembly();
  private final Map<Bytes, StoredList> lists = new HashMap<>();
  private Revocations held = Revocations.NONE;

  private record StoredList(Bytes whole, int parts) {
    Key key(int number) {
      return Key.of(whole).and(number);
    }
  }

  public RevocationStore(ServiceContext service, Store store) {
    this.service = service;
    this.table = new Table<>(store, FormatId.REVOCATION_PART, StoredPart.class);
    table.all().forEach(stored -> assemble(stored.part()));
  }

  /** Takes a part from another of the transformer's machines. Returns the list if it is new. */
  public Optional<RevocationList> add(Notice.Part part) {
    table.put(Key.of(part.whole()).and(part.number()), new StoredPart(part));
    return assemble(part);
  }

  /** Takes what the policy manager sent to a shard. Returns what to ask for, if a list was lost. */
  public Optional<Notice> receive(Notice notice) {
    if (notice instanceof Notice.Part part) {
      add(part);
    }
    return notice instanceof Notice.Summary summary && !held.ids().containsAll(summary.lists())
        ? Optional.of(new Notice.Wanted(summary.audience()))
        : Optional.empty();
  }

  public Revocations held() {
    return held;
  }

  public ReaderAnswer answer(ReaderRequest.Revocations question) {
    Optional<Notice.Part> part =
        held.ids().stream()
            .filter(id -> !question.seen().contains(id))
            .findFirst()
            .map(lists::get)
            .flatMap(stored -> table.get(stored.key(question.part())))
            .map(StoredPart::part);
    return new ReaderAnswer.Revocations(held.ids(), part.orElse(null));
  }

  private Optional<RevocationList> assemble(Notice.Part last) {
    RevocationList list = assembly.add(last).flatMap(service::readRevocationList).orElse(null);
    if (list == null) {
      return Optional.empty();
    }
    boolean isNew = held.lacks(list);
    StoredList stored = new StoredList(last.whole(), last.hashes().size());
    if (!stored.equals(lists.computeIfAbsent(list.id(), id -> stored))) {
      delete(stored);
    }
    held = held.with(service.learn(list));
    for (Bytes id : List.copyOf(lists.keySet())) {
      if (!held.holds(id)) {
        delete(Objects.requireNonNull(lists.remove(id)));
      }
    }
    return isNew ? Optional.of(list) : Optional.empty();
  }

  private void delete(StoredList stored) {
    IntStream.range(0, stored.parts()).forEach(number -> table.delete(stored.key(number)));
  }
}
