package io.zeph.cli.internal.function;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.proved.FunctionCheck;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.TextFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** The arguments that name a schema, and perhaps one of its functions. */
final class FunctionChoice {
  @Parameters(index = "0", paramLabel = "SCHEMA", description = "The schema's file.")
  Path file = Path.of("");

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FUNCTION",
      description = "Only this one of its functions.")
  @Nullable String name;

  /** Reads the schema, and compiles its functions as a server would. */
  Schema schema() {
    Schema schema = SchemaParser.parse(file.toString(), TextFiles.read(file));
    FunctionCheck.require(file.toString(), schema);
    return schema;
  }

  /** At least one. */
  List<ProvedFunction> in(Schema schema) {
    if (schema.functions().isEmpty()) {
      throw new InvalidInputException(file + ": the schema has no functions");
    }
    List<ProvedFunction> chosen =
        schema.functions().stream()
            .filter(each -> name == null || each.name().equals(name))
            .toList();
    if (chosen.isEmpty()) {
      throw choose(schema);
    }
    return chosen;
  }

  ProvedFunction onlyOneIn(Schema schema) {
    List<ProvedFunction> chosen = in(schema);
    if (chosen.size() > 1) {
      throw choose(schema);
    }
    return chosen.get(0);
  }

  private InvalidInputException choose(Schema schema) {
    return new InvalidInputException(
        file
            + ": name one of the schema's functions: "
            + schema.functions().stream()
                .map(ProvedFunction::name)
                .collect(Collectors.joining(", ")));
  }
}
