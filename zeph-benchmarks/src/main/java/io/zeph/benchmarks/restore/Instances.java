package io.zeph.benchmarks.restore;

import io.zeph.server.internal.kafka.AdminLink;
import io.zeph.server.internal.kafka.ServerClients;
import io.zeph.shared.internal.message.Topics;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;

/** Asks the broker about the transformer's instances. */
public final class Instances {
  private static final String GROUP = ServerClients.applicationId(Topics.DEFAULT_DEPLOYMENT);

  private Instances() {}

  /** An instance gets shards only once it has caught up with their state. */
  public static long withShards(AdminLink link) {
    String records = new Topics(Topics.DEFAULT_DEPLOYMENT).records();
    return Objects.requireNonNull(
            link.await(link.admin().describeConsumerGroups(List.of(GROUP)).all()).get(GROUP))
        .members()
        .stream()
        .filter(
            member ->
                member.assignment().topicPartitions().stream()
                    .map(TopicPartition::topic)
                    .anyMatch(records::equals))
        .count();
  }
}
