package io.zeph.cli.internal.function;

import io.zeph.cli.internal.terminal.SafeText;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.proof.FunctionException;
import io.zeph.crypto.internal.proof.Instance;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.encoding.ValueCodec;
import io.zeph.shared.internal.proved.FunctionCheck;
import io.zeph.shared.internal.proved.FunctionShape;
import io.zeph.shared.internal.schema.Parameters;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Times;
import io.zeph.shared.internal.yaml.YamlValue;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs a function's interpreter on plain readings, which need not fill a window. */
final class TrialRun {
  @Mixin FunctionChoice choice = new FunctionChoice();

  @Option(
      names = "--readings",
      paramLabel = "ATTRIBUTE=VALUES",
      description = "One value a tick, with commas between. An empty one is missing.")
  Map<String, String> given = new LinkedHashMap<>();

  @Option(
      names = "--file",
      paramLabel = "CSV",
      description = "The readings: a header with the attributes, and a row for each tick.")
  @Nullable Path file;

  @Option(
      names = "--parameters",
      paramLabel = "YAML",
      description = "Other values than the schema's, such as '{threshold: 500}'.")
  String parameters = "{}";

  @Option(
      names = "--start",
      paramLabel = "TIME",
      description = "Of the first tick; by default 2024-01-01, a Monday.")
  String start = "2024-01-01 00:00";

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "For --start and the time of day; UTC by default.")
  ZoneId zone = ZoneOffset.UTC;

  void print(PrintWriter out) {
    Schema schema = choice.schema();
    ProvedFunction function =
        choice.onlyOneIn(schema).with(Parameters.read(YamlValue.parse("--parameters", parameters)));
    TrialReadings readings = readings(schema, function);
    Instance instance =
        new Instance(
            Bytes.EMPTY,
            function.parameters(),
            localSeconds(readings.ticks(), function.tickMillis()),
            readings.present(),
            List.of());
    try {
      Program program =
          Program.compile(FunctionShape.shapeOf(function, readings.ticks(), 1, Integer.MAX_VALUE));
      List<Long> outputs = program.evaluate(instance, readings.values());
      for (int i = 0; i < outputs.size(); i++) {
        out.println(SafeText.of(program.outputs().get(i).name()) + ": " + outputs.get(i));
      }
    } catch (FunctionException e) {
      throw FunctionCheck.inSchema(choice.file.toString(), schema, function, e);
    }
  }

  private TrialReadings readings(Schema schema, ProvedFunction function) {
    if (given.isEmpty() == (file == null)) {
      throw new InvalidInputException("give either --readings or --file");
    }
    List<ValueCodec> codecs =
        function.attributes().stream()
            .map(name -> new ValueCodec(schema.attribute(name).orElseThrow()))
            .toList();
    return file == null ? TrialReadings.of(given, codecs) : TrialReadings.read(file, codecs);
  }

  private long[] localSeconds(int ticks, long tickMillis) {
    Instant first =
        Times.parse(start, zone)
            .orElseThrow(
                () -> new InvalidInputException("--start needs a time such as '2024-03-01 10:00'"));
    return LongStream.range(0, ticks)
        .mapToObj(tick -> first.plusMillis(tick * tickMillis).atZone(zone))
        .mapToLong(time -> time.toLocalDateTime().toEpochSecond(ZoneOffset.UTC))
        .toArray();
  }
}
