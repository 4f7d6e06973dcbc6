package io.zeph.cli.internal.input.sort;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExternalSortTest {
  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 7, 8, 1000})
  void finish_anyNumberOfRuns_leavesOnePrivateSortedFile(int count) throws IOException {
    Random random = new Random(count);
    List<long[]> rows = new ArrayList<>();
    ExternalSort sort = new ExternalSort(dir, 2, /* runRows= */ 7);
    for (int i = 0; i < count; i++) {
      rows.add(new long[] {random.nextInt(50), random.nextLong()});
      sort.add(rows.get(i));
    }

    SpillFile file = sort.finish(row -> row[0] != 3);

    rows.removeIf(row -> row[0] == 3);
    rows.sort(Arrays::compare);
    List<long[]> sorted = new ArrayList<>();
    try (SpillFile.Cursor cursor = file.open(0);
        Stream<Path> files = Files.list(dir)) {
      cursor.forEachRemaining(sorted::add);
      assertThat(files).containsExactly(file.path());
    }
    assertThat(sorted).containsExactlyElementsOf(rows);
    assertThat(Files.getPosixFilePermissions(file.path()))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }
}
