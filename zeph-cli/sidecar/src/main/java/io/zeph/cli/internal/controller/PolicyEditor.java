package io.zeph.cli.internal.controller;

import io.zeph.controller.PolicyInfo;
import io.zeph.controller.PolicyText;
import io.zeph.controller.PrivacyController;
import io.zeph.controller.SchemaInfo;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.policyfile.PolicyWriter;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Changes policies one at a time for each stream, so that no edit can undo a withdrawal. */
final class PolicyEditor {
  private static final int LOCKS = 64;

  private final PrivacyController controller;
  private final List<Object> locks = Stream.generate(Object::new).limit(LOCKS).toList();

  PolicyEditor(PrivacyController controller) {
    this.controller = controller;
  }

  /** The text of the latest version, against which policies are read. */
  String schemaOf(String stream) {
    String name = controller.stream(stream).orElseThrow().schema();
    return controller.schemas().stream()
        .filter(schema -> schema.name().equals(name))
        .max(Comparator.comparingInt(SchemaInfo::version))
        .orElseThrow()
        .yaml();
  }

  PolicyInfo replace(String stream, PolicyText policy) {
    synchronized (lockOf(stream)) {
      controller.setPolicy(stream, policy);
      return controller.policy(stream);
    }
  }

  PolicyInfo withdraw(String stream) {
    synchronized (lockOf(stream)) {
      controller.withdrawPolicy(stream);
      return controller.policy(stream);
    }
  }

  /** Changes one attribute. Consent to backfill is not carried over: it would cover the change. */
  PolicyInfo choose(String stream, String attribute, Bodies.Choice choice) {
    synchronized (lockOf(stream)) {
      Schema schema = SchemaParser.parse("schema", schemaOf(stream));
      String current = controller.policy(stream).yaml();
      Map<Object, Object> policy =
          copy(
              new Load(LoadSettings.builder().setSchema(new CoreSchema()).build())
                  .loadFromString(
                      PolicyWriter.yaml(
                          PolicyParser.parse("policy", current, schema).policy(), schema)));
      Map<Object, Object> choices = copy(policy.get("privacyPolicy"));
      choices.put(attribute, choice.terms());
      policy.put("privacyPolicy", choices);
      policy.put("backfill", choice.backfill());
      if (choice.trustees() != null) {
        policy.put("trustees", choice.trustees());
      }
      DumpSettings style =
          DumpSettings.builder()
              .setSchema(new CoreSchema())
              .setDefaultFlowStyle(FlowStyle.BLOCK)
              .build();
      return replace(stream, PolicyText.of("policy", new Dump(style).dumpToString(policy)));
    }
  }

  private Object lockOf(String stream) {
    return locks.get(Math.floorMod(stream.hashCode(), LOCKS));
  }

  private static Map<Object, Object> copy(@Nullable Object yamlMap) {
    return new LinkedHashMap<>((Map<?, ?>) Objects.requireNonNull(yamlMap));
  }
}
