package io.zeph.tests.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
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

  static List<Declared> stored() throws IOException {
    return Declared.releasedIn(Fixtures.COMMITTED).stream()
        .filter(each -> !NEVER_ALONE.contains(each.name()))
        .toList();
  }

  @Test
  void everyReleasedFormatAndTable_readsItsFixture() throws IOException {
    assertThat(samples.byFormat().keySet())
        .containsAll(stored().stream().map(Declared::name).toList());
  }

  @Test
  void everyPhaseOfAWindow_hasAFixture() throws ClassNotFoundException {
    assertThat(samples.phases())
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(Class.forName(PHASE).getEnumConstants()).map(Object::toString).toList());
  }

  @Test
  void releasedLayouts_areUnchanged() throws IOException {
    assertThat(Declared.ALL.stream().map(each -> each.fingerprint(1)))
        .as("A stored format has changed without @Changed or @Since. See docs/compatibility.md")
        .containsAll(Files.readAllLines(Fixtures.COMMITTED.fingerprints()));
  }

  @Test
  void versions_riseOnceBetweenReleases() {
    assertThat(Declared.ALL).allMatch(each -> each.format().version() <= Format.NEWEST_VERSION);
  }

  @Test
  void everyId_namesAFormat() {
    assertThat(Declared.ALL.stream().map(Declared::name).distinct())
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(FormatId.values()).map(FormatId::title).toList());
  }

  @ParameterizedTest
  @MethodSource("stored")
  void decode_newerVersion_isRefusedByName(Declared declared) {
    byte[] newer = NewerVersionTest.raised(samples.byFormat().get(declared.name()));

    assertThatThrownBy(() -> declared.format().decode(newer))
        .hasMessageStartingWith(
            "%s has format version %d,", declared.name(), NewerVersionTest.NEWER);
  }
}
