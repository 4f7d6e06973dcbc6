package io.zeph.tests.fuzz;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.policyfile.PolicyWriter;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.TextFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A schema, or a policy for one of the example schemas, which must survive being written out. */
final class YamlTarget implements FuzzTarget {
  private final List<Schema> schemas = Examples.schemas();

  @Override
  public List<byte[]> seeds() {
    List<String> texts = new ArrayList<>(Examples.texts(".*\\.yaml"));
    texts.add(
        Scene.SCHEMA
            .replace("clients: [3], window: [1m], c", "clients: &few [3], window: [1m], c")
            .replace("clients: [3]", "clients: *few"));
    return IntStream.rangeClosed(0, schemas.size())
        .boxed()
        .flatMap(kind -> texts.stream().map(text -> FuzzTarget.withKind(kind, Examples.utf8(text))))
        .filter(this::run)
        .toList();
  }

  @Override
  public boolean run(byte[] input) {
    int kind = FuzzTarget.kind(input, schemas.size() + 1);
    Policy policy;
    try {
      String text = TextFiles.decode("file", FuzzTarget.body(input));
      if (kind == schemas.size()) {
        new ReadingEncoder(SchemaParser.parse("schema", text)).newReading();
        return true;
      }
      policy = PolicyParser.parse("policy", text, schemas.get(kind)).policy();
    } catch (InvalidInputException e) {
      return false;
    }
    Schema schema = schemas.get(kind);
    if (!PolicyParser.parse("copy", PolicyWriter.yaml(policy, schema), schema)
        .policy()
        .equals(policy)) {
      throw new AssertionError("a policy changes when it is written and read");
    }
    return true;
  }
}
