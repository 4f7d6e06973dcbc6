package io.zeph.shared.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.TextFiles;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Schemas and assertions that the tests share. */
public final class Fixtures {
  public static final Path EXAMPLES = Path.of("..", "examples");
  public static final long HOUR = 3_600_000;
  public static final long DAY = 24 * HOUR;
  public static final Schema METER = example("smart-meter");
  public static final Schema SENSOR = example("medical-sensor");

  private Fixtures() {}

  public static Schema example(String name) {
    return schema(TextFiles.read(EXAMPLES.resolve(name).resolve("schema.yaml")));
  }

  public static Schema schema(String yaml) {
    return SchemaParser.parse("s.yaml", yaml);
  }

  /** A schema with one reading an hour, whose only attribute is named x. */
  public static Schema schemaOfX(String keys) {
    return schema(
        "{name: S, tick: 1h, maxEventsPerTick: 1, streamAttributes: [{name: x, " + keys + "}]}");
  }

  /** A schema's text with the first occurrence of something replaced. */
  public static Schema edited(Schema schema, String from, String to) {
    assertThat(schema.yaml()).contains(from);
    return schema(schema.yaml().replaceFirst(Pattern.quote(from), Matcher.quoteReplacement(to)));
  }

  public static Policy policy(Schema schema, String choices) {
    return PolicyParser.parse("p.yaml", "privacyPolicy: {" + choices + "}", schema).policy();
  }

  public static Attribute attribute(Schema schema, String name) {
    return schema.attribute(name).orElseThrow();
  }

  public static AbstractThrowableAssert<?, ?> assertInvalid(ThrowingCallable call) {
    return assertThatThrownBy(call).isInstanceOf(InvalidInputException.class);
  }
}
