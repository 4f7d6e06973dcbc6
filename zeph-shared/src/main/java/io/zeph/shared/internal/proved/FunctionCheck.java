package io.zeph.shared.internal.proved;

import io.zeph.crypto.internal.proof.FunctionException;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.FunctionOffer;
import io.zeph.shared.internal.schema.PolicyOption;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.TimeLength;
import io.zeph.shared.internal.yaml.YamlValue;
import java.util.List;

/** Compiles a schema's functions for all their windows, before anybody relies on them. */
public final class FunctionCheck {
  private FunctionCheck() {}

  /**
   * Throws {@link InvalidInputException} at the first fault's place in the schema's text.
   *
   * @param source what messages call that text
   */
  public static void require(String source, Schema schema) {
    if (schema.functions().isEmpty()) {
      return;
    }
    YamlValue root = YamlValue.parse(source, schema.yaml());
    List<YamlValue> options = root.items("streamPolicyOptions");
    for (int i = 0; i < options.size(); i++) {
      PolicyOption option = schema.options().get(i);
      FunctionOffer offer = option.offer();
      if (offer != null) {
        for (TimeLength window : option.windows()) {
          FunctionShape shape = FunctionShape.of(schema, offer.function(), window).orElseThrow();
          requireTerms(
              compile(source, schema, shape),
              offer,
              options.get(i),
              declaration(root, schema, offer.function()));
        }
      }
    }
  }

  /** A fault in a function's source, at its place in the schema's text. */
  public static InvalidInputException inSchema(
      String source, Schema schema, ProvedFunction function, FunctionException fault) {
    YamlValue text =
        declaration(YamlValue.parse(source, schema.yaml()), schema, function).get("source");
    String message = "in " + function.name() + ": " + fault.getMessage();
    if (fault.line() == 0) {
      return text.keyError(message);
    }
    // A literal block keeps its lines, each indented alike, from the line after its key on.
    int line = text.line() + fault.line();
    String inFile = schema.yaml().lines().skip(line - 1L).findFirst().orElse("").stripTrailing();
    String inSource = function.source().lines().skip(fault.line() - 1L).findFirst().orElse("");
    return !inSource.isEmpty() && inFile.endsWith(inSource)
        ? new InvalidInputException(
            source, line, inFile.length() - inSource.length() + fault.column(), message)
        : text.error(
            "%s, at line %d and column %d of its source"
                .formatted(message, fault.line(), fault.column()));
  }

  private static Program compile(String source, Schema schema, FunctionShape shape) {
    try {
      return shape.program();
    } catch (FunctionException e) {
      throw inSchema(source, schema, shape.function(), e);
    }
  }

  private static void requireTerms(
      Program program, FunctionOffer offer, YamlValue option, YamlValue function) {
    if (offer.leastTicks() > 0 && !program.sumsTicks()) {
      throw option
          .get("leastTicks")
          .keyError(
              "%s does more than add up a term for each tick, so other parameters could single out a reading; leave leastTicks out, and owners approve the values themselves"
                  .formatted(offer.function().name()));
    }
    // With leastTicks, queries may bring all values.
    if (offer.leastTicks() == 0 || !offer.function().parameters().isEmpty()) {
      try {
        program.checkParameters(offer.function().parameters());
      } catch (FunctionException e) {
        throw option
            .find("parameters")
            .or(() -> function.find("parameters"))
            .orElse(function.get("name"))
            .keyError(String.valueOf(e.getMessage()));
      }
    }
  }

  private static YamlValue declaration(YamlValue root, Schema schema, ProvedFunction function) {
    List<String> names = schema.functions().stream().map(ProvedFunction::name).toList();
    return root.items("functions").get(names.indexOf(function.name()));
  }
}
