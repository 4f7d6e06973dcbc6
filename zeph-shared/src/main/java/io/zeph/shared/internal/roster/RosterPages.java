package io.zeph.shared.internal.roster;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Stores the pages of {@link Seats} under the hashes of their content, so a generation writes only
 * the pages that it has changed. A page is deleted with the last roster that has it. The counts are
 * in memory, so every stored roster must be {@linkplain #load loaded} before any is released.
 */
public final class RosterPages<T extends Seats.Occupant> {
  private static final int ID_LENGTH = 16;

  public interface Storage<T> {
    byte[] encode(List<T> occupants);

    List<T> read(Bytes id);

    void write(Bytes id, byte[] encoded);

    void delete(Bytes id);
  }

  /**
   * What it takes to load a roster.
   *
   * @param pages their ids, which are empty for those without an occupant
   */
  public record Index(int capacity, List<Bytes> pages) {}

  private static final class Shared<T extends Seats.Occupant> {
    final Seats.Page<T> page;
    int rosters;

    Shared(Seats.Page<T> page) {
      this.page = page;
    }
  }

  private final Storage<T> storage;
  private final Map<Bytes, Shared<T>> held = new HashMap<>();

  public RosterPages(Storage<T> storage) {
    this.storage = storage;
  }

  public Index store(Seats<T> roster) {
    List<Bytes> ids = new ArrayList<>();
    for (Seats.Page<T> page : roster.pages()) {
      ids.add(page.occupants.isEmpty() ? Bytes.EMPTY : store(page));
    }
    return new Index(roster.capacity(), ids);
  }

  public Seats<T> load(Index index) {
    List<Seats.Page<T>> pages = new ArrayList<>();
    Seats.Page<T> vacant = new Seats.Page<>(Seats.PAGE_SEATS, List.of());
    for (Bytes id : index.pages()) {
      int length = Seats.lengthOf(pages.size(), index.capacity());
      if (id.length() == 0) {
        pages.add(length == vacant.length ? vacant : new Seats.Page<>(length, List.of()));
        continue;
      }
      Shared<T> shared =
          held.computeIfAbsent(
              id, unused -> new Shared<>(new Seats.Page<>(length, storage.read(id))));
      shared.page.storedAs = id;
      shared.rosters++;
      pages.add(shared.page);
    }
    return new Seats<>(index.capacity(), pages);
  }

  /** Takes a roster that was stored or loaded, once for each time that it was. */
  public void release(Seats<T> roster) {
    for (Seats.Page<T> page : roster.pages()) {
      Bytes id = page.storedAs;
      if (id != null && --Objects.requireNonNull(held.get(id)).rosters == 0) {
        held.remove(id);
        storage.delete(id);
      }
    }
  }

  private Bytes store(Seats.Page<T> page) {
    Bytes id = page.storedAs;
    if (id == null || !held.containsKey(id)) {
      byte[] encoded = storage.encode(page.occupants);
      id =
          Hashes.sha256(
                  "zeph/v1/roster-page",
                  ByteBuffer.allocate(Integer.BYTES).putInt(page.length).array(),
                  encoded)
              .prefix(ID_LENGTH);
      page.storedAs = id;
      if (held.putIfAbsent(id, new Shared<>(page)) == null) {
        storage.write(id, encoded);
      }
    }
    Objects.requireNonNull(held.get(id)).rosters++;
    return id;
  }
}
