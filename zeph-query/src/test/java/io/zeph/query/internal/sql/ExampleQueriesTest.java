package io.zeph.query.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExampleQueriesTest {
  private static final Path ROOT = Path.of("..");

  static List<Path> queries() throws IOException {
    try (Stream<Path> files = Files.walk(ROOT.resolve("examples"))) {
      return files.filter(file -> file.toString().endsWith(".sql")).sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("queries")
  void bind_example_isAllowedByThePoliciesThatItNames(Path file) {
    Schema schema = schemaIn(file.getParent());
    NamedQueries earlier = NamedQueries.NONE;
    for (Statement statement : Sql.parse(file.toString(), TextFiles.read(file))) {
      Bound query = Binder.bind((Statement.Query) statement, List.of(schema), earlier);
      earlier = earlier.with(String.valueOf(query.name()), query);
      checkAllowed(file, query.base());
    }
  }

  private static void checkAllowed(Path file, BoundQuery query) {
    Overflow.require(query, 100_000);
    List<String> named =
        Pattern.compile("policy-\\w+\\.yaml")
            .matcher(TextFiles.read(file))
            .results()
            .map(match -> match.group())
            .toList();
    for (String name : named.isEmpty() ? List.of("policy.yaml") : named) {
      Policy policy =
          PolicyParser.parse(name, TextFiles.read(file.resolveSibling(name)), query.schema())
              .policy();
      Protocol protocol =
          query.outputMap().function().isPresent() ? Protocol.PROVED : Protocol.PAIRWISE;
      assertThat(PolicyCheck.of(query.outputMap(), "app.com", protocol, policy).refused())
          .as(name)
          .isNull();
    }
  }

  @Test
  void bind_figure4_selectsTheSeniorsOfCalifornia() {
    BoundQuery query = load(ROOT.resolve("examples/medical-sensor/california.sql"));
    assertThat(query.projection().fields()).endsWith("heartrate");
    assertThat(query.upperBound()).isEqualTo(1000);
    assertThat(query.filter().matches("s", Map.of("region", "California", "age", "60"))).isTrue();
    assertThat(query.filter().matches("s", Map.of("region", "California", "age", "59"))).isFalse();
    assertThat(query.filter().matches("s", Map.of("region", "Oregon", "age", "60"))).isFalse();
  }

  @Test
  void bind_queriesInTheManual_areValid() {
    List<Schema> schemas =
        Stream.of("smart-meter", "medical-sensor")
            .map(example -> schemaIn(ROOT.resolve("examples").resolve(example)))
            .toList();
    Stream<BoundQuery> queries =
        Pattern.compile("(?s)```sql\n(.*?)```")
            .matcher(TextFiles.read(ROOT.resolve("docs/queries.md")))
            .results()
            .flatMap(block -> Sql.parse("queries.md", block.group(1)).stream())
            .filter(Statement.Query.class::isInstance)
            .map(query -> Binder.bind((Statement.Query) query, schemas));
    assertThat(queries.map(query -> query.disclosure().scope()))
        .contains(Disclosure.Scope.values());
  }

  private static BoundQuery load(Path file) {
    return Queries.bind(TextFiles.read(file), schemaIn(file.getParent()));
  }

  private static Schema schemaIn(Path folder) {
    return SchemaParser.parse("schema.yaml", TextFiles.read(folder.resolve("schema.yaml")));
  }
}
