package io.zeph.controller.internal.owner;

import io.zeph.controller.internal.audit.AuditEvent;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policyfile.PolicyWriter;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Schema;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Tells the audit trail how a stream has changed. Metadata is named without its values, which a
 * deleted stream must not leave behind.
 */
public final class ConsentEvents {
  private ConsentEvents() {}

  /** All that a stream's state still knows of its past. */
  public static List<AuditEvent> past(OwnedStream stream, SchemaStore schemas) {
    return history(stream.name(), stream.state(), schemas.latest(stream.state().schema()));
  }

  /** A new stream takes one entry, since a fleet enrols very many. */
  static List<AuditEvent> history(String stream, StreamState state, Schema schema) {
    AuditEvent enrolled =
        AuditEvent.of("enrolled", stream)
            .with("schema", state.schema())
            .with("metadata", state.metadata().keySet().stream().sorted().toList());
    List<AuditEvent> events = new ArrayList<>();
    events.add(withPolicy(withDevice(enrolled, state, 0), state.policies().get(0), schema));
    for (int epoch = 1; epoch <= state.lastEpoch(); epoch++) {
      events.add(device(stream, state, epoch));
    }
    state.policies().stream().skip(1).forEach(policy -> events.add(policy(stream, policy, schema)));
    return events;
  }

  static List<AuditEvent> between(
      String stream, StreamState before, StreamState after, Schema schema) {
    List<AuditEvent> events = new ArrayList<>();
    if (!before.policy().equals(after.policy())) {
      events.add(policy(stream, after.policy(), schema));
    }
    List<String> changed =
        Stream.concat(before.metadata().keySet().stream(), after.metadata().keySet().stream())
            .filter(
                name -> !Objects.equals(before.metadata().get(name), after.metadata().get(name)))
            .distinct()
            .sorted()
            .toList();
    if (!changed.isEmpty()) {
      events.add(AuditEvent.of("metadata_changed", stream).with("metadata", changed));
    }
    for (int epoch = before.lastEpoch() + 1; epoch <= after.lastEpoch(); epoch++) {
      events.add(device(stream, after, epoch));
    }
    return events;
  }

  private static AuditEvent policy(String stream, StreamState.DatedPolicy dated, Schema schema) {
    boolean withdrawn = dated.policy().choices().isEmpty();
    return withPolicy(
        AuditEvent.of(withdrawn ? "policy_withdrawn" : "policy_set", stream), dated, schema);
  }

  private static AuditEvent device(String stream, StreamState state, int epoch) {
    return withDevice(AuditEvent.of("device_replaced", stream), state, epoch);
  }

  private static AuditEvent withDevice(AuditEvent event, StreamState state, int number) {
    StreamState.Epoch epoch = state.epochs().get(number);
    StreamState.Reporting reporting = epoch.reporting();
    return event
        .with("device", number)
        .with("raw_attributes", epoch.rawAttributes())
        .with("light_server", reporting == null ? null : reporting.lightServerName());
  }

  /** The text is written anew, since the owner's may hold metadata values and comments. */
  private static AuditEvent withPolicy(
      AuditEvent event, StreamState.DatedPolicy dated, Schema schema) {
    return event
        .with("since", Instant.ofEpochMilli(dated.since()))
        .with("policy", PolicyWriter.yaml(dated.policy(), schema))
        .with("choices", dated.policy().choices().stream().map(ConsentEvents::describe).toList());
  }

  /** A policy's text only names options, whose meaning is in a schema that the reader may lack. */
  private static Map<String, Object> describe(Choice choice) {
    Map<String, Object> terms = new LinkedHashMap<>();
    terms.put("attribute", choice.attribute());
    terms.put("kind", choice.kind().spelling());
    terms.put("protocol", choice.protocol().spelling());
    terms.put("clients", choice.clients());
    terms.put("window", choice.window().toString());
    Budget budget = choice.budget();
    if (budget != null) {
      terms.put("budget", Budget.epsilon(budget.epsilonMicros()));
    }
    return terms;
  }
}
