package io.zeph.server.internal.kafka;

import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.DELETE_RETENTION_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MAX_COMPACTION_LAG_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MAX_MESSAGE_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.SEGMENT_BYTES_CONFIG;

import io.zeph.server.internal.runtime.Partitions;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsConfig;

/**
 * Every topic of a deployment with its properties, and each role's rights. The Kafka property
 * {@code topic.KEY} sets a property on all topics, and {@code topic.records.KEY} on one. An empty
 * value leaves the property to the broker.
 */
public final class TopicLayout {
  /** The longest outage that loses nothing. Erased ciphertexts stay in the input for as long. */
  private static final Duration RETENTION = Duration.ofDays(14);

  /** A store that is older than the tombstones has to be rebuilt. */
  private static final Duration TOMBSTONE_LIFE = Duration.ofDays(30);

  /** How long a deleted value can wait for compaction, each run of which reads the whole log. */
  private static final Duration COMPACTION_LAG = Duration.ofDays(7);

  private static final Duration DAY = Duration.ofDays(1);
  private static final int LARGEST_BATCH = 1 << 20;
  private static final int UNLIMITED = -1;
  private static final String CHANGELOGS = "changelogs";

  private static final List<TopicProperty> COMPACTED =
      List.of(
          TopicProperty.exactly(CLEANUP_POLICY_CONFIG, "compact"),
          TopicProperty.atLeast(
              DELETE_RETENTION_MS_CONFIG, TOMBSTONE_LIFE.toMillis(), 7 * DAY.toMillis()),
          TopicProperty.finite(MAX_COMPACTION_LAG_MS_CONFIG, COMPACTION_LAG, Duration.ZERO));

  /** Kafka compacts only closed segments, and a restore reads whatever is not compacted. */
  private static final TopicProperty SHORT_SEGMENTS =
      TopicProperty.byDefault(SEGMENT_BYTES_CONFIG, 64 << 20);

  /** A released window cannot be released again, so rows are kept until an operator says not. */
  private static final List<TopicProperty> ROWS =
      List.of(
          TopicProperty.exactly(CLEANUP_POLICY_CONFIG, "delete"),
          TopicProperty.byDefault(RETENTION_MS_CONFIG, UNLIMITED),
          TopicProperty.byDefault(RETENTION_BYTES_CONFIG, UNLIMITED));

  /** By the last part of their names. */
  private static final Map<String, List<TopicProperty>> PROPERTIES =
      Map.ofEntries(
          Map.entry("records", expiring(RETENTION, DAY)),
          // A controller or a trustee that returns within the late period reads on in these two.
          Map.entry("requests", expiring(RETENTION, RETENTION)),
          Map.entry("trustees", expiring(RETENTION, RETENTION)),
          Map.entry("replies", expiring(RETENTION, DAY)),
          Map.entry("commands", expiring(RETENTION, DAY)),
          Map.entry("journal", expiring(Topics.JOURNAL_RETENTION, Topics.JOURNAL_RETENTION)),
          // A reader waits for its answer, and nobody else can open it.
          Map.entry("answers", expiring(Duration.ofMinutes(10), Duration.ofMinutes(1))),
          Map.entry("rejects", expiring(RETENTION, Duration.ZERO)),
          Map.entry("catalog", COMPACTED),
          Map.entry("receipts", List.of(TopicProperty.exactly(CLEANUP_POLICY_CONFIG, "compact"))),
          Map.entry("results", ROWS),
          Map.entry(
              CHANGELOGS, Stream.concat(COMPACTED.stream(), Stream.of(SHORT_SEGMENTS)).toList()));

  /** A limit for all topics must not cut these short. They take one only under their own name. */
  private static final Set<String> LASTING = Set.of("results", "journal");

  /** One ACL that allows, in the words of Kafka's own tools. */
  public record Acl(
      String role, String resourceType, String pattern, String name, String operation) {}

  private final Topics topics;
  private final SortedMap<String, String> given = new TreeMap<>();

  /** Takes the properties that start with {@code topic.} from the operator's Kafka properties. */
  public TopicLayout(Topics topics, Map<String, ?> kafka) {
    this.topics = topics;
    kafka.forEach(
        (key, value) -> {
          if (key.startsWith(StreamsConfig.TOPIC_PREFIX)) {
            if (key.endsWith(CLEANUP_POLICY_CONFIG)) {
              throw new InvalidInputException(
                  "the Kafka property " + key + " cannot be set: another policy would lose data");
            }
            given.put(key.substring(StreamsConfig.TOPIC_PREFIX.length()), value.toString());
          }
        });
  }

  public Topics topics() {
    return topics;
  }

  /** All but the changelogs, and the topics that single queries get. */
  public List<TopicSpec> specs(Partitions partitions) {
    return List.of(
        spec(topics.records(), partitions.records()),
        spec(topics.requests(), partitions.requests()),
        spec(topics.replies(), partitions.replies()),
        spec(topics.commands(), 1),
        spec(topics.trustees(), 1),
        spec(topics.catalog(), 1),
        spec(topics.results(), 1),
        spec(topics.answers(), partitions.records()),
        spec(topics.rejects(), 1),
        spec(topics.receipts(), 1),
        spec(topics.journal(), partitions.requests()));
  }

  /** Kafka Streams creates these if it may. */
  public List<TopicSpec> changelogs(String applicationId, Partitions partitions) {
    Map<String, Integer> counts = new LinkedHashMap<>();
    specs(partitions).forEach(spec -> counts.put(spec.name(), spec.partitions()));
    return Wiring.inputsByStore(topics).entrySet().stream()
        .map(
            store ->
                new TopicSpec(
                    changelog(applicationId, store.getKey()),
                    counts.getOrDefault(store.getValue(), 1),
                    properties(CHANGELOGS)))
        .toList();
  }

  public List<Acl> acls(String applicationId) {
    String all = topics.deployment() + ".";
    Set<String> prefixes = new TreeSet<>(Set.of(all));
    if (!applicationId.startsWith(all)) {
      prefixes.add(applicationId + "-");
    }
    List<Acl> acls = new ArrayList<>();
    for (String prefix : prefixes) {
      for (String operation : List.of("read", "write", "describe_configs")) {
        acls.add(new Acl("transformer", "topic", "prefixed", prefix, operation));
      }
    }
    acls.addAll(
        List.of(
            new Acl("transformer", "topic", "prefixed", topics.results() + ".", "create"),
            new Acl("transformer", "group", "literal", applicationId, "read"),
            new Acl("transformer", "transactional_id", "prefixed", applicationId + "-", "write"),
            onTopic("controller", topics.requests(), "read"),
            onTopic("controller", topics.replies(), "write"),
            onTopic("controller", topics.records(), "write"),
            onTopic("controller", topics.journal(), "read"),
            onTopic("controller", topics.journal(), "write"),
            onTopic("trustee", topics.trustees(), "read"),
            onTopic("trustee", topics.replies(), "write"),
            onTopic("trustee", topics.journal(), "read"),
            onTopic("trustee", topics.journal(), "write"),
            onTopic("producer", topics.records(), "write"),
            onTopic("reader", topics.records(), "write"),
            onTopic("reader", topics.answers(), "read"),
            new Acl("consumer", "topic", "prefixed", topics.results(), "read")));
    return acls;
  }

  /** How long messages wait for a controller or a trustee that is away, if a limit is set. */
  public Optional<Duration> longestAbsence() {
    return Stream.of(topics.requests(), topics.trustees())
        .map(topic -> spec(topic, 1).config().getOrDefault(RETENTION_MS_CONFIG, "").strip())
        .filter(millis -> millis.matches("\\d{1,18}"))
        .map(millis -> Duration.ofMillis(Long.parseLong(millis)))
        .min(Duration::compareTo);
  }

  /** A topic for one query's rows. */
  TopicSpec rows(String topic) {
    return new TopicSpec(topic, 1, properties("results"));
  }

  Map<String, String> changelogConfig() {
    return new TopicSpec("", 1, properties(CHANGELOGS)).config();
  }

  static String changelog(String applicationId, String store) {
    return applicationId + "-" + store + "-changelog";
  }

  /** Whether Kafka Streams would misread a property as one of its internal topics'. */
  static boolean isOwnSyntax(String key, Object value) {
    return key.startsWith(StreamsConfig.TOPIC_PREFIX)
        && (value.toString().isEmpty()
            || isForOneTopic(key.substring(StreamsConfig.TOPIC_PREFIX.length())));
  }

  private TopicSpec spec(String name, int partitions) {
    return new TopicSpec(name, partitions, properties(name.substring(name.indexOf('.') + 1)));
  }

  private List<TopicProperty> properties(String kind) {
    Map<String, TopicProperty> all = new TreeMap<>();
    PROPERTIES.getOrDefault(kind, List.of()).forEach(each -> all.put(each.key(), each));
    given.forEach(
        (key, value) -> {
          if (!isForOneTopic(key) && !(key.startsWith("retention.") && LASTING.contains(kind))) {
            all.put(key, TopicProperty.exactly(key, value));
          }
        });
    given.forEach(
        (scoped, value) -> {
          if (scoped.startsWith(kind + ".")) {
            String key = scoped.substring(kind.length() + 1);
            all.put(key, TopicProperty.exactly(key, value));
          }
        });
    return List.copyOf(all.values());
  }

  private static boolean isForOneTopic(String key) {
    return PROPERTIES.keySet().stream().anyMatch(kind -> key.startsWith(kind + "."));
  }

  private static List<TopicProperty> expiring(Duration retention, Duration least) {
    return List.of(
        TopicProperty.exactly(CLEANUP_POLICY_CONFIG, "delete"),
        TopicProperty.finite(RETENTION_MS_CONFIG, retention, least),
        TopicProperty.byDefault(RETENTION_BYTES_CONFIG, UNLIMITED),
        // By a sender's clock, a message could expire at once, or never.
        TopicProperty.exactly(MESSAGE_TIMESTAMP_TYPE_CONFIG, "LogAppendTime"),
        TopicProperty.atLeast(MAX_MESSAGE_BYTES_CONFIG, LARGEST_BATCH, LARGEST_BATCH));
  }

  private static Acl onTopic(String role, String topic, String operation) {
    return new Acl(role, "topic", "literal", topic, operation);
  }
}
