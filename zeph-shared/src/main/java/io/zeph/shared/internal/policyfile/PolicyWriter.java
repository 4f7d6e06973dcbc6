package io.zeph.shared.internal.policyfile;

import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.OptionKind;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.RecipientText;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Writes a policy as the YAML that {@link PolicyParser} reads. */
public final class PolicyWriter {
  private PolicyWriter() {}

  /** Lists every attribute of the schema, so that an owner also sees what stays private. */
  public static String yaml(Policy policy, Schema schema) {
    Map<String, Object> root = new LinkedHashMap<>();
    if (policy.service() != null) {
      root.put("serviceID", policy.service());
    }
    if (policy.validFromMillis() > 0) {
      root.put("validFrom", Instant.ofEpochMilli(policy.validFromMillis()).toString());
    }
    if (policy.validUntilMillis() != Long.MAX_VALUE) {
      root.put("validTo", Instant.ofEpochMilli(policy.validUntilMillis()).toString());
    }
    if (policy.backfill()) {
      root.put("backfill", true);
    }
    if (!policy.trustees().isEmpty()) {
      root.put("trustees", policy.trustees());
    }
    if (policy.recipient() != null) {
      root.put("recipient", RecipientText.format(policy.recipient()));
    }
    Map<String, Object> choices = new LinkedHashMap<>();
    for (Attribute attribute : schema.attributes()) {
      List<Choice> chosen = policy.choicesOf(attribute.name());
      choices.put(
          attribute.name(),
          chosen.size() > 1
              ? chosen.stream().map(each -> terms(Optional.of(each))).toList()
              : terms(chosen.stream().findFirst()));
    }
    root.put("privacyPolicy", choices);
    return new Dump(DumpSettings.builder().setSchema(new CoreSchema()).build()).dumpToString(root);
  }

  private static Map<String, Object> terms(Optional<Choice> choice) {
    Map<String, Object> terms = new LinkedHashMap<>();
    terms.put("option", choice.map(Choice::option).orElse(OptionKind.PRIVATE.spelling()));
    choice
        .filter(each -> each.kind().needsPopulation())
        .ifPresent(each -> terms.put("clients", each.clients()));
    choice
        .filter(each -> each.kind() != OptionKind.PUBLIC)
        .ifPresent(each -> terms.put("window", each.window().toString()));
    choice.map(Choice::approval).ifPresent(each -> terms.put("function", each.function().hex()));
    return terms;
  }
}
