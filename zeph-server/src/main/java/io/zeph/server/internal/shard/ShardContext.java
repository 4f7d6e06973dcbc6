package io.zeph.server.internal.shard;

import io.zeph.server.internal.history.History;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.storage.ReportLog;
import io.zeph.server.internal.storage.SensorLog;

/**
 * What the protocols of one shard share.
 *
 * @param state the store for a protocol's own tables
 * @param chains the strategy for every protocol that adds up devices' ordinary records
 */
public record ShardContext(
    ServiceContext service,
    ServerOutbox outbox,
    Store state,
    StreamRegistry streams,
    DeviceMessages devices,
    ShardPlans plans,
    ReportLog reports,
    SensorLog sensors,
    History history,
    ShardProtocol chains) {}
