package io.zeph.cli.internal.broker;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Settings for one node that shares a small heap and few cores with its clients. */
final class BrokerSettings {
  static final int NODE_ID = 1;

  private BrokerSettings() {}

  static Map<String, String> of(Path logDir, Listeners listeners, Map<String, String> overrides) {
    Map<String, String> settings = new HashMap<>();
    settings.put("inter.broker.listener.name", Listeners.PLAINTEXT);
    settings.put(
        "listener.security.protocol.map",
        "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,"
            + "SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL");
    // Under an authorizer, the node still talks to itself without credentials.
    settings.put("super.users", "User:ANONYMOUS");
    settings.put("auto.create.topics.enable", "false");

    // Replayed records may be years old, and a kept folder may lie idle for months.
    settings.put("log.retention.ms", "-1");
    settings.put("offsets.retention.minutes", Integer.toString(Integer.MAX_VALUE));

    settings.put("offsets.topic.num.partitions", "1");
    settings.put("offsets.topic.replication.factor", "1");
    settings.put("transaction.state.log.num.partitions", "1");
    settings.put("transaction.state.log.replication.factor", "1");
    settings.put("transaction.state.log.min.isr", "1");
    settings.put("share.coordinator.state.topic.num.partitions", "1");
    settings.put("share.coordinator.state.topic.replication.factor", "1");
    settings.put("share.coordinator.state.topic.min.isr", "1");

    settings.put("log.cleaner.dedupe.buffer.size", Integer.toString(4 << 20));
    settings.put("log.index.size.max.bytes", Integer.toString(256 << 10));
    settings.put("num.network.threads", "2");
    settings.put("num.io.threads", "4");
    settings.put("background.threads", "2");
    settings.put("group.coordinator.threads", "1");
    settings.put("socket.send.buffer.bytes", "-1");
    settings.put("socket.receive.buffer.bytes", "-1");

    // Starting and stopping each take a few heartbeats.
    settings.put("broker.heartbeat.interval.ms", "200");
    settings.put("group.initial.rebalance.delay.ms", "0");

    settings.putAll(overrides);

    settings.put("process.roles", "broker,controller");
    settings.put("node.id", Integer.toString(NODE_ID));
    settings.put("log.dirs", logDir.toString());
    settings.put("listeners", listeners.setting());
    settings.put("controller.listener.names", Listeners.CONTROLLER);
    settings.put(
        "controller.quorum.voters", NODE_ID + "@" + listeners.address(Listeners.CONTROLLER));
    return settings;
  }
}
