package io.zeph.server.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.server.internal.runtime.Partitions;
import io.zeph.shared.internal.message.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicLayoutTest {
  private static final Topics TOPICS = new Topics("zeph");
  private static final Partitions COUNTS = new Partitions(2, 3, 2);
  private static final String IN_SYNC = "min.insync.replicas";

  @Test
  void everyTopicButRowsAndReceipts_dropsWhatIsErasedInAFiniteTime() {
    configs(Map.of())
        .forEach(
            (name, config) -> {
              String limit =
                  config.get("cleanup.policy").equals("compact")
                      ? "max.compaction.lag.ms"
                      : "retention.ms";
              assertThat(Long.parseLong(config.getOrDefault(limit, "-1")) > 0)
                  .as(name)
                  .isEqualTo(!Set.of(TOPICS.results(), TOPICS.receipts()).contains(name));
              assertThat(config).doesNotContainKey("segment.ms");
            });
  }

  @Test
  void operatorsProperties_passThrough_butALimitForAllSparesRowsAndJournal() {
    Map<String, Object> given =
        Map.of(
            "topic.min.insync.replicas", 3,
            "topic.retention.ms", 1000,
            "topic.records.retention.ms", 2000,
            "topic.delete.retention.ms", "");
    Map<String, Map<String, String>> configs = configs(given);

    assertThat(configs.values()).allMatch(config -> config.get(IN_SYNC).equals("3"));
    assertThat(configs.get(TOPICS.replies())).containsEntry("retention.ms", "1000");
    assertThat(configs.get(TOPICS.records())).containsEntry("retention.ms", "2000");
    assertThat(configs.get(TOPICS.results())).containsEntry("retention.ms", "-1");
    assertThat(configs.get(TOPICS.journal())).containsEntry("retention.ms", "2592000000");
    assertThat(configs.get(TOPICS.catalog())).doesNotContainKey("delete.retention.ms");
    assertThat(ServerClients.streams(given, "zeph", null))
        .containsKey("topic.min.insync.replicas")
        .doesNotContainKeys("topic.records.retention.ms", "topic.delete.retention.ms");
  }

  @ParameterizedTest
  @CsvSource({
    "topic.records.retention.ms,1000,1209600000",
    "topic.retention.ms,1000,1000",
    "topic.trustees.retention.ms,1000,1000",
    "topic.requests.retention.ms,2592000000,1209600000",
    "topic.retention.ms,-1,",
    "topic.retention.ms,'',"
  })
  void longestAbsence_isTheShorterRetentionOfRequestsAndTrustees(
      String key, String value, Long millis) {
    assertThat(new TopicLayout(TOPICS, Map.of(key, value)).longestAbsence().map(Duration::toMillis))
        .isEqualTo(Optional.ofNullable(millis));
  }

  @Test
  void anotherCleanupPolicy_isRefused() {
    assertThatThrownBy(() -> configs(Map.of("topic.records.cleanup.policy", "compact")))
        .hasMessageContaining("topic.records.cleanup.policy cannot be set");
  }

  @ParameterizedTest
  @CsvSource({"3,1,2", "3,2,", "5,3,", "2,1,", "1,1,"})
  void writes_waitForTwoOfThreeReplicas(int replicas, String present, String set) {
    TopicSpec rows = new TopicLayout(TOPICS, Map.of()).rows("rows");

    Config config = new Config(List.of(new ConfigEntry(IN_SYNC, present)));
    assertThat(rows.changes(config, replicas).get(IN_SYNC)).isEqualTo(set);
  }

  private static Map<String, Map<String, String>> configs(Map<String, Object> given) {
    TopicLayout layout = new TopicLayout(TOPICS, given);
    List<TopicSpec> specs = new ArrayList<>(layout.specs(COUNTS));
    specs.addAll(layout.changelogs("app", COUNTS));
    return specs.stream().collect(Collectors.toMap(TopicSpec::name, TopicSpec::config));
  }
}
