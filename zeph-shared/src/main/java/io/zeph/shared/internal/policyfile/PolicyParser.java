package io.zeph.shared.internal.policyfile;

import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.schema.Metadata;
import io.zeph.shared.internal.schema.MetadataAttribute;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.text.RecipientText;
import io.zeph.shared.internal.text.Suggestions;
import io.zeph.shared.internal.yaml.YamlValue;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Reads an owner's policy from YAML, alone or inside a stream's annotation. */
public final class PolicyParser {
  private PolicyParser() {}

  /**
   * Reads a policy. Its choices are in the schema's order, and leave out private attributes.
   *
   * @param source what messages call the text, such as its file's name
   * @throws InvalidInputException with the line and the cause of the first fault
   */
  public static PolicyDocument parse(String source, String yaml, Schema schema) {
    YamlValue root =
        YamlValue.parse(source, yaml)
            .allowKeys(
                "privacyPolicy",
                "serviceID",
                "service",
                "validFrom",
                "validTo",
                "backfill",
                "trustees",
                "recipient",
                "metadataAttributes",
                "id",
                "ownerID",
                "stream");
    Optional<YamlValue> stream =
        root.find("stream")
            .map(value -> value.allowKeys("type", "metadataAttributes", "privacyPolicy"));
    stream.flatMap(value -> value.find("type")).ifPresent(type -> requireSchema(type, schema));
    YamlValue choices =
        either(root.find("privacyPolicy"), stream.flatMap(value -> value.find("privacyPolicy")))
            .orElseGet(() -> root.get("privacyPolicy"));
    long from = root.find("validFrom").map(PolicyParser::time).orElse(0L);
    long until = root.find("validTo").map(PolicyParser::time).orElse(Long.MAX_VALUE);
    if (until <= from) {
      throw root.get("validTo").error("validTo must be later than validFrom");
    }
    Policy policy =
        new Policy(
            either(root.find("serviceID"), root.find("service"))
                .map(value -> id("service", value))
                .orElse(null),
            from,
            until,
            root.find("backfill").map(YamlValue::bool).orElse(false),
            ChoiceParser.parse(choices, schema),
            root.items("trustees").stream().map(value -> id("trustee", value)).distinct().toList(),
            root.find("recipient").map(PolicyParser::recipient).orElse(null));
    // No device could be enrolled with terms that it cannot prove.
    var unused = at(choices, () -> ReportTerms.of(schema, policy, ""));
    return new PolicyDocument(
        policy,
        either(
                root.find("metadataAttributes"),
                stream.flatMap(value -> value.find("metadataAttributes")))
            .map(value -> metadata(value, schema))
            .orElse(Map.of()),
        root.find("id").map(value -> id("stream", value)).orElse(null),
        root.find("ownerID").map(value -> id("owner", value)).orElse(null));
  }

  private static void requireSchema(YamlValue type, Schema schema) {
    if (!type.text().equalsIgnoreCase(schema.name())) {
      throw type.error(
          "the policy is for "
              + Suggestions.quote(type.text())
              + ", but the schema is "
              + schema.name());
    }
  }

  private static Optional<YamlValue> either(Optional<YamlValue> one, Optional<YamlValue> other) {
    if (one.isPresent() && other.isPresent()) {
      throw other.get().keyError("this is also set on line " + one.get().line());
    }
    return one.or(() -> other);
  }

  private static Map<String, String> metadata(YamlValue map, Schema schema) {
    Map<String, String> metadata = new HashMap<>();
    map.entries()
        .forEach(
            (name, value) -> {
              MetadataAttribute attribute = at(value, () -> Metadata.attribute(schema, name));
              String text = value.isNull() ? "" : value.text();
              if (!text.isBlank()) {
                metadata.put(name, at(value, () -> Metadata.canonical(attribute, text)));
              }
            });
    return metadata;
  }

  private static String id(String what, YamlValue value) {
    String id = value.text();
    return at(value, () -> Names.require(what, id));
  }

  private static PublicKeys recipient(YamlValue value) {
    String text = value.text();
    return at(value, () -> RecipientText.parse(text));
  }

  /** Gives a place in the file to a check that knows of none. */
  private static <T> T at(YamlValue value, Supplier<T> check) {
    try {
      return check.get();
    } catch (InvalidInputException e) {
      throw value.keyError(String.valueOf(e.getMessage()));
    }
  }

  /** A date is its first instant, and a time without an offset is UTC. */
  private static long time(YamlValue value) {
    String text = value.text().strip().replace(' ', 'T');
    try {
      TemporalAccessor parsed =
          DateTimeFormatter.ISO_DATE_TIME.parseBest(
              text.indexOf(':') < 0 ? text + "T00:00" : text,
              OffsetDateTime::from,
              LocalDateTime::from);
      OffsetDateTime time =
          parsed instanceof LocalDateTime local
              ? local.atOffset(ZoneOffset.UTC)
              : OffsetDateTime.from(parsed);
      return Math.max(0, time.toInstant().toEpochMilli());
    } catch (DateTimeException | ArithmeticException e) {
      throw value.error("write a date such as 2020-04-20, or a time such as 2020-04-20T08:00:00Z");
    }
  }
}
