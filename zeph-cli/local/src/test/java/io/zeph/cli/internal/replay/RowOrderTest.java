package io.zeph.cli.internal.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RowOrderTest {
  private final List<String> printed = new ArrayList<>();
  private final RowOrder order =
      new RowOrder(
          LongStream.of(0, 0, 0, 1000, 2000).iterator(),
          "t",
          List.of("g"),
          row -> printed.add(new String(row, StandardCharsets.UTF_8)));

  @Test
  void add_rowsInAnyOrder_passesEachTimeOnceItIsComplete() {
    add(1, "1");
    add(0, "10");
    add(0, "9");
    assertThat(printed).isEmpty();

    add(0, "null");
    assertThat(printed).containsExactly(row(0, "null"), row(0, "9"), row(0, "10"), row(1, "1"));
    assertThat(order.isComplete()).isFalse();

    add(2, "1");
    assertThat(order.isComplete()).isTrue();
  }

  @Test
  void add_oneRowTooMany_throws() {
    List.of("1", "2", "3").forEach(group -> add(0, group));
    assertThatThrownBy(() -> add(0, "3")).hasMessageContaining("one row too many");
  }

  private void add(int second, String group) {
    order.add(row(second, group).getBytes(StandardCharsets.UTF_8));
  }

  private static String row(int second, String group) {
    return "{\"t\":\"" + Instant.ofEpochSecond(second) + "\",\"g\":" + group + "}";
  }
}
