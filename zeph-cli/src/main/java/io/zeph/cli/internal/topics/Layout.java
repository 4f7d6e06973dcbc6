package io.zeph.cli.internal.topics;

import io.zeph.server.internal.kafka.ClientSettings;
import io.zeph.server.internal.kafka.TopicSetup;
import io.zeph.server.internal.kafka.Wiring;
import io.zeph.shared.internal.message.Topics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What a deployment needs from Kafka: its topics, and each role's rights. */
final class Layout {
  /** One ACL that allows, in the words of Kafka's own tools. */
  record Acl(String role, String resourceType, String pattern, String name, String operation) {}

  private Layout() {}

  /** With the changelogs, which Kafka Streams would otherwise need the right to create. */
  static List<TopicSetup.Spec> topics(Topics topics, int partitions, int requestPartitions) {
    List<TopicSetup.Spec> specs =
        new ArrayList<>(TopicSetup.specs(topics, partitions, requestPartitions));
    Map<String, Integer> counts = new HashMap<>();
    specs.forEach(spec -> counts.put(spec.name(), spec.partitions()));
    Wiring.inputsByStore(topics)
        .forEach(
            (store, input) ->
                specs.add(
                    new TopicSetup.Spec(
                        application(topics) + "-" + store + "-changelog",
                        Objects.requireNonNull(counts.get(input)),
                        Map.of("cleanup.policy", "compact"))));
    return specs;
  }

  static List<Acl> acls(Topics topics) {
    String all = topics.deployment() + ".";
    return List.of(
        new Acl("transformer", "topic", "prefixed", all, "read"),
        new Acl("transformer", "topic", "prefixed", all, "write"),
        new Acl("transformer", "topic", "prefixed", topics.results() + ".", "create"),
        new Acl("transformer", "group", "literal", application(topics), "read"),
        new Acl("transformer", "transactional_id", "prefixed", application(topics) + "-", "write"),
        new Acl("controller", "topic", "literal", topics.requests(), "read"),
        new Acl("controller", "topic", "literal", topics.replies(), "write"),
        new Acl("controller", "topic", "literal", topics.records(), "write"),
        new Acl("trustee", "topic", "literal", topics.trustees(), "read"),
        new Acl("trustee", "topic", "literal", topics.replies(), "write"),
        new Acl("producer", "topic", "literal", topics.records(), "write"),
        new Acl("reader", "topic", "literal", topics.records(), "write"),
        new Acl("reader", "topic", "literal", topics.answers(), "read"),
        new Acl("consumer", "topic", "prefixed", topics.results(), "read"));
  }

  private static String application(Topics topics) {
    return ClientSettings.applicationId(topics.deployment());
  }
}
