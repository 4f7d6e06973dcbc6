package io.zeph.server.internal.manager;

import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.runtime.ServiceContext;
import java.util.function.Consumer;

/**
 * What the protocols of the policy manager share.
 *
 * @param replan has the running queries of a schema planned again
 */
public record ManagerContext(
    ServiceContext service, ServerOutbox outbox, StoredCatalog store, Consumer<String> replan) {}
