package io.zeph.tests.broker;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Makes a broker in this process refuse some names, and {@code segment.ms} as hosted ones do. */
public final class TopicPolicy implements CreateTopicPolicy {
  static final Set<String> REFUSED = ConcurrentHashMap.newKeySet();

  @Override
  public void validate(RequestMetadata topic) {
    if (REFUSED.contains(topic.topic()) || topic.configs().containsKey("segment.ms")) {
      throw new PolicyViolationException("not on this cluster");
    }
  }

  @Override
  public void configure(Map<String, ?> settings) {}

  @Override
  public void close() {}
}
