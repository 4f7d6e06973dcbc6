package io.zeph.shared.internal.yaml;

import static io.zeph.shared.internal.Fixtures.assertInvalid;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class YamlValueTest {
  private static YamlValue parse(String yaml) {
    return YamlValue.parse("f", yaml);
  }

  @Test
  void getters_decideTheType() {
    YamlValue root = parse("{a: NO, b: 007, c: 0.10, d: 2 min, e: 'null', f: ~}");
    assertThat(root.get("a").text()).isEqualTo("NO");
    assertThat(root.get("a").bool()).isFalse();
    assertThat(root.get("b").text()).isEqualTo("007");
    assertThat(root.get("b").integer(0, 9)).isEqualTo(7);
    assertThat(root.get("c").units(3, 0, 1000)).isEqualTo(100);
    assertThat(root.get("d").duration()).isEqualTo(120_000);
    assertThat(root.get("e").text()).isEqualTo("null");
    assertThat(root.get("f").isNull()).isTrue();
  }

  @Test
  void getters_wrongValue_nameThePlaceButNotTheValue() {
    YamlValue root = parse("a: 1\nport: hunter2\nempty:\n");
    assertInvalid(() -> root.get("port").integer(1, 9))
        .hasMessage("f:2:7: port must be a whole number from 1 to 9");
    assertInvalid(() -> root.get("empty").text()).hasMessage("f:3:1: empty needs a value");
    assertInvalid(() -> root.get("b")).hasMessage("f:1:1: the file needs the key b");
    assertInvalid(() -> root.allowKeys("a", "ports"))
        .hasMessage("f:2:1: unknown key 'port'. Did you mean ports?");
  }

  @Test
  void parse_aliasAndDocumentMarkers_areRead() {
    assertThat(parse("---\na: &x [1, 2]\nb: *x\n---\n").items("b")).hasSize(2);
  }

  @Test
  void parse_faultyText_namesThePlace() {
    assertInvalid(() -> parse("a: 1\na: 2")).hasMessage("f:2:1: the key 'a' is already on line 1");
    assertInvalid(() -> parse("a: 1\n---\nb: 2")).hasMessageStartingWith("f:3:1: a second");
    assertInvalid(() -> parse("a:\n\tb: 2")).hasMessageStartingWith("f:2:1: invalid YAML");
    assertInvalid(() -> parse("a: 1\nb: \u0001"))
        .hasMessageStartingWith("f:2: YAML does not allow");
    assertInvalid(() -> parse("a: 'hunter2")).hasMessageNotContaining("hunter2");
    assertInvalid(() -> parse("a:\u00A01\nb: 2"))
        .hasMessageContaining("line 1 has a no-break space");
    assertInvalid(() -> parse("# nothing").get("a")).hasMessageContaining("the file is empty");
    assertInvalid(() -> parse("[a]: 1")).hasMessageContaining("a key must be plain text");
    assertInvalid(() -> parse("a: &x [*x]")).hasMessageContaining("no finished anchor");
  }

  @Test
  void parse_pastALimit_throws() {
    StringBuilder bomb = new StringBuilder("a0: &a0 [x, x]\n");
    for (int i = 1; i < 30; i++) {
      bomb.append("a%d: &a%1$d [*a%d, *a%2$d]\n".formatted(i, i - 1));
    }
    assertInvalid(() -> parse(bomb.toString())).hasMessageContaining("counting its aliases");
    assertInvalid(() -> parse("[&a x" + ", *a".repeat(1001) + "]"))
        .hasMessageContaining("1000 aliases");
    assertInvalid(() -> parse("[".repeat(100_000))).hasMessageContaining("nested");
    assertInvalid(() -> parse("#".repeat(300_000))).hasMessageContaining("characters");
  }
}
