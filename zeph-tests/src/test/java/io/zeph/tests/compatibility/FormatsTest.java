package io.zeph.tests.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the fixtures complete. docs/compatibility.md says what to do when one of these fails. */
class FormatsTest {
  static final String PHASE = "io.zeph.server.internal.coordinator.Round$Phase";

  /** Their values are stored only inside other formats. */
  private static final Set<String> NEVER_ALONE = Set.of("filter", "producer state", "report terms");

  private static Samples samples;

  @BeforeAll
  static void findSamples(@TempDir Path scratch) throws Exception {
    samples = Samples.in(Fixtures.COMMITTED, scratch);
  }

  static List<Declared> stored() {
    return Declared.ALL.stream().filter(each -> !NEVER_ALONE.contains(each.name())).toList();
  }

  @Test
  void everyFormatAndTable_hasAFixture() {
    assertThat(samples.byFormat().keySet())
        .as("A new format must occur in WriteFixtures' story. See docs/compatibility.md")
        .containsExactlyInAnyOrderElementsOf(stored().stream().map(Declared::name).toList());
  }

  @Test
  void everyPhaseOfAWindow_hasAFixture() throws ClassNotFoundException {
    assertThat(samples.phases())
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(Class.forName(PHASE).getEnumConstants()).map(Object::toString).toList());
  }

  @Test
  void layouts_areThoseOfTheFixtures() throws IOException {
    assertThat(Declared.ALL.stream().map(Declared::fingerprint))
        .as("A stored format has changed. See docs/compatibility.md")
        .containsExactlyInAnyOrderElementsOf(Files.readAllLines(Fixtures.COMMITTED.fingerprints()));
  }

  @ParameterizedTest
  @MethodSource("stored")
  void decode_newerVersion_isRefusedByName(Declared declared) {
    byte[] newer = NewerVersionTest.raised(samples.byFormat().get(declared.name()));

    assertThatThrownBy(() -> declared.format().decode(newer))
        .hasMessageStartingWith(
            "%s has format version %d,", declared.name(), declared.version() + 1);
  }
}
