package io.zeph.server.internal.derived;

import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;

/** What the derived queries of one coordinator share. */
record HomeContext(ServiceContext service, Store store, ServerOutbox outbox, Feeder feeder) {}
