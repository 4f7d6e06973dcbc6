package io.zeph.server.internal.kafka;

import org.jspecify.annotations.Nullable;

/** A message with its address. Without a partition, the key decides. */
@SuppressWarnings("ArrayRecordComponent") // Bytes in transit, never compared.
record OutgoingMessage(String topic, @Nullable Integer partition, byte @Nullable [] value) {}
