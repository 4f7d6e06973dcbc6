package io.zeph.shared.internal.kafka;

import io.zeph.shared.InvalidInputException;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Refuses Kafka properties under which a message could be lost, doubled or misplaced. */
public final class UnsafeSettings {
  /** The prefixes that address one client, or give a handler's older name. */
  private static final Pattern PREFIX =
      Pattern.compile("^(((main|restore|global)\\.)?consumer|producer|admin|default)\\.");

  private static final String ERRORS = "org.apache.kafka.streams.errors.";
  private static final String SKIPS = "a handler could skip a message";
  private static final String KEYED = "a message must reach the partition of its key";

  /** Without any safe value, a property must stay unset. */
  private record Rule(String harm, Set<String> safe) {
    Rule(String harm, String... safe) {
      this(harm, Set.of(safe));
    }
  }

  private static final Map<String, Rule> RULES =
      Map.ofEntries(
          Map.entry("acks", new Rule("a message could be lost with one broker", "all", "-1")),
          Map.entry("enable.idempotence", new Rule("a retry could reorder messages", "true")),
          Map.entry(
              "isolation.level", new Rule("what was rolled back would count", "read_committed")),
          Map.entry(
              "allow.auto.create.topics",
              new Rule("a topic would get the broker's partitions and retention", "false")),
          Map.entry("partitioner.class", new Rule(KEYED)),
          Map.entry("partitioner.ignore.keys", new Rule(KEYED, "false")),
          Map.entry(
              "processing.guarantee",
              new Rule("a crash could count a record twice", "exactly_once_v2")),
          Map.entry(
              "deserialization.exception.handler",
              new Rule(SKIPS, ERRORS + "LogAndFailExceptionHandler")),
          Map.entry(
              "processing.exception.handler",
              new Rule(SKIPS, ERRORS + "LogAndFailProcessingExceptionHandler")),
          Map.entry(
              "production.exception.handler",
              new Rule(SKIPS, ERRORS + "DefaultProductionExceptionHandler")),
          Map.entry(
              "errors.dead.letter.queue.topic.name",
              new Rule("ciphertexts would be copied to where no erasure reaches")));

  private UnsafeSettings() {}

  /** Throws an {@link InvalidInputException} that names the first such property. */
  public static void refuse(Map<String, ?> properties) {
    for (String key : new TreeSet<>(properties.keySet())) {
      Rule rule = RULES.get(PREFIX.matcher(key).replaceFirst(""));
      Object value = properties.get(key);
      if (rule != null && value != null && !isSafe(rule, value)) {
        String demand =
            rule.safe().isEmpty()
                ? "cannot be set"
                : "must be " + new TreeSet<>(rule.safe()).last();
        throw new InvalidInputException(
            "the Kafka property %s %s, or %s".formatted(key, demand, rule.harm()));
      }
    }
  }

  private static boolean isSafe(Rule rule, Object value) {
    String text = value instanceof Class<?> type ? type.getName() : value.toString().strip();
    return rule.safe().contains(text) || rule.safe().contains(text.toLowerCase(Locale.ROOT));
  }
}
