package io.zeph.cli.internal.http;

import io.zeph.crypto.internal.proof.Program;
import io.zeph.shared.internal.proved.FunctionShape;
import io.zeph.shared.internal.schema.FunctionOffer;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.TimeLength;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a {@code proved} option reveals. Numbers are text, since JavaScript rounds those beyond
 * 2^53.
 *
 * @param hash by which an owner approves it
 * @param leastTicks if not 0, queries may bring other parameters, under which no fewer readings
 *     have equal ones
 * @param periods one for each of the option's windows, or none if the native library is missing
 */
public record FunctionOutline(
    String name,
    String description,
    String hash,
    String source,
    List<String> reads,
    Map<String, List<String>> parameters,
    int leastTicks,
    String timeZone,
    List<Period> periods) {

  /**
   * What one size of window reveals.
   *
   * @param bits the most that one window's outputs, or a failed check, can tell
   */
  public record Period(String window, List<Output> outputs, int bits) {}

  public record Output(String name, String min, String max) {}

  static FunctionOutline of(
      Schema schema, FunctionOffer offer, List<TimeLength> windows, String description) {
    ProvedFunction function = offer.function();
    Map<String, List<String>> parameters = new TreeMap<>();
    function
        .parameters()
        .forEach(
            (name, values) -> parameters.put(name, values.stream().map(String::valueOf).toList()));
    return new FunctionOutline(
        function.name(),
        description,
        function.hash().hex(),
        function.source(),
        function.attributes(),
        parameters,
        offer.leastTicks(),
        offer.zone(),
        Program.isAvailable()
            ? windows.stream().map(window -> period(schema, function, window)).toList()
            : List.of());
  }

  private static Period period(Schema schema, ProvedFunction function, TimeLength window) {
    Program program = FunctionShape.of(schema, function, window).orElseThrow().program();
    return new Period(
        window.toString(),
        program.outputs().stream()
            .map(
                each ->
                    new Output(each.name(), String.valueOf(each.min()), String.valueOf(each.max())))
            .toList(),
        (int) Math.ceil(program.leakageBits()));
  }
}
