package io.zeph.controller.internal;

import io.zeph.crypto.internal.Bytes;

/** A Kafka record to send, whose key is written as UTF-8. */
public record Outgoing(String topic, String key, Bytes value) {}
