package io.zeph.shared.internal.schema;

import io.zeph.shared.internal.yaml.YamlValue;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reads a schema's proved functions, the options that offer them, and what follows for its sensors.
 * It compiles nothing, since devices read schemas too.
 */
final class FunctionParser {
  static final String SENSOR_BATCH = "sensorBatch";

  private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_]*");

  private FunctionParser() {}

  static ProvedFunction function(
      YamlValue item, List<Attribute> attributes, long tickMillis, Namespace names) {
    item.allowKeys("name", "reads", "source", "parameters", "description");
    String name = names.declare(item.get("name"));
    if (!NAME.matcher(name).matches()) {
      throw item.get("name")
          .error("a function's name has letters, digits and _, and starts with a letter");
    }
    Set<ProvedFunction.Input> inputs = new LinkedHashSet<>();
    for (YamlValue read : item.get("reads").items()) {
      if (!inputs.add(
          ProvedFunction.Input.of(read.oneOf("attribute", attributes, Attribute::name)))) {
        throw read.error(read.text() + " is listed twice");
      }
    }
    if (inputs.isEmpty()) {
      throw item.get("reads").keyError("a function reads at least one attribute");
    }
    // Editors add and strip white space at the ends of lines, which must not change the hash.
    String source =
        item.get("source")
            .text()
            .lines()
            .map(String::stripTrailing)
            .collect(Collectors.joining("\n"))
            .stripTrailing();
    if (source.length() > ProvedFunction.MAX_SOURCE_LENGTH) {
      throw item.get("source")
          .keyError("a function has at most " + ProvedFunction.MAX_SOURCE_LENGTH + " characters");
    }
    return new ProvedFunction(name, source, List.copyOf(inputs), tickMillis, parameters(item));
  }

  static FunctionOffer offer(YamlValue option, List<ProvedFunction> functions) {
    return new FunctionOffer(
        option
            .get("function")
            .oneOf("function", functions, ProvedFunction::name)
            .with(parameters(option)),
        option
            .find("leastTicks")
            .map(value -> value.integer(2, SensorTerms.MAX_READINGS))
            .orElse(0),
        option.find("timeZone").map(FunctionParser::zone).orElse("UTC"));
  }

  static SensorTerms sensor(
      YamlValue root,
      List<Attribute> attributes,
      List<ProvedFunction> functions,
      List<PolicyOption> options,
      int maxEventsPerTick) {
    if (functions.isEmpty()) {
      Keys.forbid(root, "the schema has no functions", SENSOR_BATCH);
      return SensorTerms.NONE;
    }
    if (maxEventsPerTick != 1) {
      throw root.get("functions")
          .keyError(
              "a sensor signs one reading a tick, so write maxEventsPerTick: 1 at the top of the"
                  + " schema");
    }
    requireOffered(root.items("functions"), functions, options);
    long tickMillis = functions.get(0).tickMillis();
    List<TimeLength> windows =
        options.stream()
            .filter(option -> option.offer() != null)
            .flatMap(option -> option.windows().stream())
            .toList();
    SensorTerms terms =
        new SensorTerms(
            attributes.stream()
                .filter(
                    each -> functions.stream().anyMatch(f -> f.attributes().contains(each.name())))
                .toList(),
            root.find(SENSOR_BATCH)
                .map(value -> batchTicks(value, windows, tickMillis))
                .orElseGet(() -> SensorTerms.longestBatch(windows, tickMillis)));
    if (terms.attributes().size() > SensorTerms.MAX_ATTRIBUTES) {
      throw root.get("functions")
          .keyError(
              "all functions together read at most " + SensorTerms.MAX_ATTRIBUTES + " attributes");
    }
    List<YamlValue> declared = root.items("streamPolicyOptions");
    for (int i = 0; i < options.size(); i++) {
      if (options.get(i).offer() != null) {
        requireFits(
            declared.get(i).get("window"),
            Collections.max(options.get(i).windows()),
            terms,
            tickMillis);
      }
    }
    return terms;
  }

  private static String zone(YamlValue value) {
    try {
      return ZoneId.of(value.text()).getId();
    } catch (DateTimeException e) {
      throw value.error("unknown time zone; write one like Europe/London or \"+05:30\"");
    }
  }

  private static Map<String, List<Long>> parameters(YamlValue item) {
    return item.find("parameters").map(Parameters::read).orElse(Map.of());
  }

  private static void requireOffered(
      List<YamlValue> declared, List<ProvedFunction> functions, List<PolicyOption> options) {
    for (int i = 0; i < functions.size(); i++) {
      String name = functions.get(i).name();
      if (options.stream().noneMatch(option -> option.offers(name))) {
        throw declared
            .get(i)
            .get("name")
            .error(
                "no owner could approve %s; add an option such as {name: billing, option: proved, function: %1$s, window: [1d]}"
                    .formatted(name));
      }
    }
  }

  private static int batchTicks(YamlValue value, List<TimeLength> windows, long tickMillis) {
    long millis = Keys.wholeTicks(value, tickMillis);
    if (millis / tickMillis > SensorTerms.MAX_BATCH_TICKS) {
      throw value.error("a batch has at most " + SensorTerms.MAX_BATCH_TICKS + " ticks");
    }
    for (TimeLength window : windows) {
      if (window.stepMillis() % millis != 0) {
        throw value.error(
            "a proved option's window of %s is not made of such batches".formatted(window));
      }
    }
    return (int) (millis / tickMillis);
  }

  private static void requireFits(
      YamlValue at, TimeLength window, SensorTerms terms, long tickMillis) {
    long batches = terms.batchesIn(window, tickMillis);
    long commitments = batches * terms.attributes().size();
    if (commitments * terms.batchTicks() > SensorTerms.MAX_READINGS) {
      throw at.error(
          "a window of %s has up to %d readings of the attributes that functions read, and the limit is %d; offer shorter windows"
              .formatted(window, commitments * terms.batchTicks(), SensorTerms.MAX_READINGS));
    }
    if (batches > SensorTerms.MAX_BATCHES || commitments > SensorTerms.MAX_COMMITMENTS) {
      throw at.error(
          "a window of %s has up to %d batches, and the limit is %d; state a longer %s"
              .formatted(
                  window,
                  batches,
                  Math.min(
                      SensorTerms.MAX_BATCHES,
                      SensorTerms.MAX_COMMITMENTS / terms.attributes().size()),
                  SENSOR_BATCH));
    }
  }
}
