package io.zeph.shared.internal.roster;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SeatsTest {
  private record Person(int index, String name) implements Seats.Occupant {
    Bytes leaf() {
      return Hashes.sha256("test", Bytes.utf8(name).toArray());
    }
  }

  private static final class Shelf implements RosterPages.Storage<Person> {
    final Map<Bytes, List<Person>> pages = new HashMap<>();
    private List<Person> encoded;
    int writes;

    @Override
    public byte[] encode(List<Person> occupants) {
      encoded = occupants;
      return Bytes.utf8(occupants.toString()).toArray();
    }

    @Override
    public List<Person> read(Bytes id) {
      return pages.get(id);
    }

    @Override
    public void write(Bytes id, byte[] bytes) {
      pages.put(id, encoded);
      writes++;
    }

    @Override
    public void delete(Bytes id) {
      pages.remove(id);
    }
  }

  private final Shelf shelf = new Shelf();
  private final RosterPages<Person> pages = new RosterPages<>(shelf);

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 127, 128, 129, 300, 1024, 1025})
  void rootOfAFullRoster_isThatOfItsLeaves(int size) {
    Seats<Person> seats = full(size);

    assertThat(seats.root(Person::leaf))
        .isEqualTo(Hashes.merkleRoot(seats.stream().map(Person::leaf).toList()));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void anyChanges_giveTheRosterThatIsBuiltAtOnce_andStoreAndRelease(long seed) {
    Random random = new Random(seed);
    TreeMap<Integer, Person> model = new TreeMap<>();
    Seats<Person> seats = Seats.empty();
    List<Seats<Person>> stored = new ArrayList<>();
    for (int generation = 0; generation < 60; generation++) {
      int capacity =
          random.nextInt(4) == 0 ? 1 + random.nextInt(600) : Math.max(1, seats.capacity());
      List<Integer> exits = random.ints(random.nextInt(40), 0, capacity).boxed().toList();
      List<Person> joins =
          random
              .ints(random.nextInt(40), 0, capacity)
              .mapToObj(seat -> new Person(seat, "p" + random.nextInt(3)))
              .toList();
      List<Person> before = List.copyOf(model.values());
      model.tailMap(capacity).clear();
      exits.forEach(model::remove);
      joins.forEach(each -> model.put(each.index(), each));

      Seats<Person> next = seats.with(capacity, exits, joins);

      assertThat(next).containsExactlyElementsOf(model.values());
      assertThat(seats).containsExactlyElementsOf(before);
      assertThat(next.without(seats))
          .containsExactlyElementsOf(
              model.values().stream().filter(each -> !before.contains(each)).toList());
      assertThat(next.root(Person::leaf))
          .isEqualTo(
              Seats.<Person>empty().with(capacity, List.of(), model.values()).root(Person::leaf));
      assertThat(new RosterPages<>(shelf).load(pages.store(next)))
          .containsExactlyElementsOf(model.values());
      stored.add(next);
      seats = next;
      if (random.nextBoolean()) {
        pages.release(stored.remove(random.nextInt(stored.size())));
      }
    }
    stored.forEach(pages::release);
    assertThat(shelf.pages).isEmpty();
  }

  @Test
  void root_tellsAVacantSeatFromNoSeat_andOneSeatFromAnother() {
    Seats<Person> none = Seats.empty();

    assertThat(
            Stream.of(
                    none.with(1, List.of(), List.of(new Person(0, "a"))),
                    none.with(2, List.of(), List.of(new Person(0, "a"))),
                    none.with(2, List.of(), List.of(new Person(1, "a"))))
                .map(seats -> seats.root(Person::leaf)))
        .doesNotHaveDuplicates();
  }

  @Test
  void oneJoin_writesOnePage() {
    Seats<Person> parent = full(10_000);
    pages.store(parent);
    shelf.writes = 0;

    pages.store(parent.with(10_000, List.of(), List.of(new Person(5000, "new"))));

    assertThat(shelf.writes).isOne();
  }

  private static Seats<Person> full(int size) {
    return Seats.<Person>empty()
        .with(
            size,
            List.of(),
            IntStream.range(0, size).mapToObj(seat -> new Person(seat, "p" + seat)).toList());
  }
}
