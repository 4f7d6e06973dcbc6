package io.zeph.shared.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class VersionsTest {
  private static final Format<OldBox> OLD = Format.of(FormatId.FILTER, OldBox.class);
  private static final Format<Box> NEW = Format.of(FormatId.FILTER, Box.class);

  record OldBox(Map<String, List<ItemV1>> items) {}

  record Box(Map<String, List<Item>> items) {}

  @Changed(in = 3, was = ItemV2.class)
  record Item(String unit, long amount, boolean sealed) {
    Item {
      if (amount < 0) {
        throw new IllegalArgumentException();
      }
    }
  }

  @Changed(in = 2, was = ItemV1.class)
  record ItemV2(String unit, long amount) implements Frozen<Item> {
    @Override
    public Item upgrade() {
      return new Item(unit, amount, false);
    }
  }

  record ItemV1(long amount) implements Frozen<Item> {
    @Override
    public Item upgrade() {
      return new Item("kWh", amount, false);
    }
  }

  sealed interface Shape permits Dot, Line {}

  record Dot() implements Shape {}

  @Since(2)
  record Line() implements Shape {}

  enum Right {
    READ,
    @Since(2)
    WRITE
  }

  enum Reason {
    LATE,
    @Unknown
    UNKNOWN,
    @Since(2)
    EARLY
  }

  @Test
  void decode_earlierLayoutDeepInside_isUpgraded() {
    byte[] stored = OLD.encode(new OldBox(Map.of("a", List.of(new ItemV1(7)))));

    assertThat(stored[1]).isEqualTo((byte) 1);
    assertThat(NEW.decode(stored))
        .isEqualTo(new Box(Map.of("a", List.of(new Item("kWh", 7, false)))));
    assertThat(Format.of(FormatId.FILTER, Item.class).decode(bytes(2, 2, 'W', 14)))
        .isEqualTo(new Item("W", 7, false));
  }

  @Test
  void encode_writesTheLatestVersionOfAnythingInside() {
    Box box = new Box(Map.of("a", List.of(new Item("W", 7, true))));

    assertThat(NEW.decode(NEW.encode(box))).isEqualTo(box);
    assertThatThrownBy(() -> OLD.decode(NEW.encode(box)))
        .hasMessage("filter has format version 3, and this release of Zeph reads version 1");
  }

  @Test
  void decode_earlierValueThatTodaysTypeRefuses_isMalformed() {
    byte[] stored = OLD.encode(new OldBox(Map.of("a", List.of(new ItemV1(-1)))));

    assertThatThrownBy(() -> NEW.decode(stored)).isInstanceOf(MalformedException.class);
  }

  @Test
  void decode_newVariantOrConstant_needsItsVersion() {
    Format<Shape> shapes = Format.of(FormatId.FILTER, Shape.class);
    Format<Right> rights = Format.of(FormatId.FILTER, Right.class);

    assertThat(shapes.decode(bytes(2, 2))).isEqualTo(new Line());
    assertThat(rights.decode(bytes(2, 2))).isEqualTo(Right.WRITE);
    assertThatThrownBy(() -> shapes.decode(bytes(1, 2))).hasMessageEndingWith("unknown variant");
    assertThatThrownBy(() -> rights.decode(bytes(1, 2))).hasMessageEndingWith("unknown variant");
  }

  @Test
  void enumWithAnUnknownConstant_growsWithinItsVersion() {
    Format<Reason> reasons = Format.of(FormatId.FILTER, Reason.class);

    assertThat(reasons.encode(Reason.EARLY)).isEqualTo(bytes(1, 4));
    assertThat(reasons.decode(bytes(1, 4))).isEqualTo(Reason.EARLY);
    assertThat(reasons.decode(bytes(1, 80))).isEqualTo(Reason.UNKNOWN);
  }

  @Test
  void letters_areUsedOnceInEachHome() {
    for (FormatId.Home home : FormatId.Home.values()) {
      boolean role =
          List.of(FormatId.Home.SHARD, FormatId.Home.COORDINATOR, FormatId.Home.MANAGER)
              .contains(home);
      assertThat(
              Stream.of(FormatId.values())
                  .filter(
                      id -> id.home() == home || (role && id.home() == FormatId.Home.TRANSFORMER))
                  .map(id -> (char) id.letter()))
          .as("%s", home)
          .doesNotHaveDuplicates();
    }
  }

  private static byte[] bytes(int version, int... body) {
    byte[] bytes = new byte[2 + body.length];
    bytes[0] = FormatId.FILTER.letter();
    bytes[1] = (byte) version;
    for (int i = 0; i < body.length; i++) {
      bytes[2 + i] = (byte) body[i];
    }
    return bytes;
  }
}
