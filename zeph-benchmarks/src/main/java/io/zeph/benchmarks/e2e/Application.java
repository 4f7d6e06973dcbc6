package io.zeph.benchmarks.e2e;

import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Sql;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** One folder of {@code examples}: a schema, a policy and every query beside them. */
record Application(String name, Schema schema, String policy, List<BoundQuery> queries) {
  static Application load(String name) throws IOException {
    Path folder = Path.of(System.getProperty("zeph.root", "."), "examples", name);
    Schema schema = SchemaParser.parse(name, TextFiles.read(folder.resolve("schema.yaml")));
    try (Stream<Path> files = Files.list(folder)) {
      List<BoundQuery> queries =
          files
              .filter(file -> file.toString().endsWith(".sql"))
              .sorted()
              .map(
                  file ->
                      Binder.bind(
                          Sql.parseQuery(file.toString(), TextFiles.read(file)), List.of(schema)))
              .toList();
      return new Application(name, schema, TextFiles.read(folder.resolve("policy.yaml")), queries);
    }
  }

  static String nameOf(BoundQuery query) {
    return Objects.requireNonNull(query.name());
  }

  static boolean isPerStream(BoundQuery query) {
    return query.disclosure().scope() == Disclosure.Scope.STREAM;
  }
}
