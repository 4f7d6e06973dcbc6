package io.zeph.server.internal.kafka;

import io.zeph.shared.ZephException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Clears away what a dead instance has left in Kafka: its membership, which holds its partitions
 * until the session timeout, and its open transaction, behind which nobody can read until the
 * transaction timeout. This only saves time. An instance that is alive after all rolls back to its
 * last commit and joins again. It is thread-safe.
 */
public final class DeadInstances implements StateRestoreListener {
  private static final Logger LOG = LoggerFactory.getLogger(DeadInstances.class);
  private static final Duration JOIN_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration JOIN_POLL = Duration.ofMillis(50);

  /** The stores of one assignment start to restore together, and one look does for all. */
  private static final Duration LOOK_SPACING = Duration.ofSeconds(1);

  private final Map<String, Object> kafka;
  private final String group;

  /** Kafka Streams starts transactional ids, and by default client ids, with the process id. */
  private final Pattern withProcessId;

  private long nextLook = System.nanoTime();

  public DeadInstances(Map<String, Object> kafka, String applicationId) {
    this.kafka = kafka;
    this.group = applicationId;
    withProcessId =
        Pattern.compile(
            Pattern.quote(applicationId) + "-([0-9a-f-]{36})-(\\d+|StreamThread-\\d+-consumer)");
  }

  /**
   * Removes the members that a starting instance succeeds. The rebalance then gives their tasks to
   * the instances that have the state, if there are any.
   */
  public void removePredecessors(InstanceName name) {
    attempt(
        link -> {
          List<String> names = instanceIds(link);
          List<String> dead = names.stream().filter(name::succeeds).toList();
          if (!dead.isEmpty()) {
            // A group that has become empty would wait for more members before it rebalances.
            awaitJoin(link, name);
            RemoveMembersFromConsumerGroupOptions members =
                new RemoveMembersFromConsumerGroupOptions(
                    dead.stream().map(MemberToRemove::new).toList());
            link.await(link.admin().removeMembersFromConsumerGroup(group, members).all());
            LOG.info("Took the place of {}", dead);
          }
        });
  }

  /** Every takeover of a task starts with this call, even if its stores are up to date. */
  @Override
  public synchronized void onRestoreStart(
      TopicPartition changelog, String store, long startOffset, long endOffset) {
    if (System.nanoTime() - nextLook >= 0) {
      attempt(this::abortTransactions);
      nextLook = System.nanoTime() + LOOK_SPACING.toNanos();
    }
  }

  @Override
  public void onBatchRestored(TopicPartition changelog, String store, long offset, long count) {}

  @Override
  public void onRestoreEnd(TopicPartition changelog, String store, long count) {}

  /** A process that is not in the group cannot commit its transaction any more. */
  private void abortTransactions(AdminLink link) {
    ListTransactionsOptions ongoing =
        new ListTransactionsOptions().filterStates(Set.of(TransactionState.ONGOING));
    // Listed before the members, so that a process that has just joined is among those.
    Collection<TransactionListing> open = link.await(link.admin().listTransactions(ongoing).all());
    Set<Optional<String>> alive =
        members(link).stream()
            .map(member -> processOf(member.clientId()))
            .collect(Collectors.toSet());
    if (alive.isEmpty() || alive.contains(Optional.<String>empty())) {
      // Under an operator's client.id, nothing shows whose a transaction is.
      return;
    }
    List<String> orphans =
        open.stream()
            .map(TransactionListing::transactionalId)
            .filter(id -> processOf(id).isPresent() && !alive.contains(processOf(id)))
            .toList();
    if (!orphans.isEmpty()) {
      link.await(link.admin().fenceProducers(orphans).all());
      LOG.info("Aborted the transactions {}, whose instances are gone", orphans);
    }
  }

  private Optional<String> processOf(String id) {
    Matcher parts = withProcessId.matcher(id);
    return parts.matches() ? Optional.of(parts.group(1)) : Optional.empty();
  }

  private void awaitJoin(AdminLink link, InstanceName name) {
    long deadline = System.nanoTime() + JOIN_TIMEOUT.toNanos();
    while (instanceIds(link).stream().noneMatch(name::owns) && System.nanoTime() - deadline < 0) {
      Utils.sleep(JOIN_POLL.toMillis());
    }
  }

  private List<String> instanceIds(AdminLink link) {
    return members(link).stream().flatMap(member -> member.groupInstanceId().stream()).toList();
  }

  private Collection<MemberDescription> members(AdminLink link) {
    return link.await(
            link.admin().describeConsumerGroups(List.of(group)).all(),
            GroupIdNotFoundException.class)
        .map(groups -> groups.get(group))
        .map(ConsumerGroupDescription::members)
        .orElse(List.of());
  }

  private void attempt(Consumer<AdminLink> step) {
    try (AdminLink link = new AdminLink(kafka)) {
      step.accept(link);
    } catch (ZephException e) {
      LOG.warn(
          "Cannot look for dead instances, so rows may wait for their timeouts: {}",
          e.getMessage());
    }
  }
}
