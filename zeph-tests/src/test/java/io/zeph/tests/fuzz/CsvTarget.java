package io.zeph.tests.fuzz;

import io.zeph.cli.internal.input.InputOptions;
import io.zeph.cli.internal.input.OwnerSource;
import io.zeph.cli.internal.input.ReadingFeed;
import io.zeph.cli.internal.input.ReadingsFile;
import io.zeph.cli.internal.input.table.InputFile;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A file of readings, as {@code zeph replay} sorts it or as {@code zeph produce} feeds it. */
final class CsvTarget implements FuzzTarget {
  private static final Schema SCHEMA = SchemaParser.parse("schema", Scene.SCHEMA);
  private static final InputOptions OPTIONS =
      InputOptions.parse("--time-column=time", "--time-zone=Europe/London", "--skip-invalid");

  private final Path scratch;

  CsvTarget(Path scratch) {
    this.scratch = scratch;
  }

  @Override
  public List<byte[]> seeds() {
    List<byte[]> files =
        List.of(
            Examples.utf8(
                "id,time,level,region\na,2025-03-01T12:00:00Z,3,x\n\"b\",1460419200.0,-1e0,\n"),
            Examples.utf8(
                """
                Title

                ID; Time ;level
                a;31/12/2024 23:00;1,0
                b;1.2.2025 1:00:00 PM;2
                """
                    .replace("\n", "\r\n")),
            "id\ttime\tlevel\na\t2025-10-26 02:30:00+01:00\t4\n".getBytes(StandardCharsets.UTF_16));
    List<byte[]> seeds = new ArrayList<>();
    files.forEach(file -> seeds.add(FuzzTarget.withKind(0, file)));
    seeds.add(FuzzTarget.withKind(1, Examples.utf8("time,level\n1460419200000,3\n")));
    seeds.add(
        FuzzTarget.withKind(1, Examples.utf8("{\"time\": \"2025-03-01 12:00\", \"level\": 3}\n")));
    return seeds;
  }

  @Override
  public boolean run(byte[] input) throws IOException {
    Path file = Files.write(Folders.emptied(scratch).resolve("readings"), FuzzTarget.body(input));
    InputFile text = InputFile.of(file, StandardCharsets.UTF_8);
    try {
      if (FuzzTarget.kind(input, 2) == 0) {
        OwnerSource owners = new OwnerSource("id", null, Map.of());
        ReadingsFile readings = new ReadingsFile(text, owners, OPTIONS, SCHEMA, Set.of(), scratch);
        readings.sort(new Windows(Scene.MINUTE, Windows.UTC), line -> {});
        return readings.report().invalid() == 0;
      }
      ReadingFeed feed = new ReadingFeed(text, OPTIONS, SCHEMA, warning -> {});
      feed.check(() -> scratch, (time, reading, clamped) -> {});
      return feed.forEach((time, reading, clamped) -> {}).invalid() == 0;
    } catch (InvalidInputException e) {
      return false;
    }
  }
}
