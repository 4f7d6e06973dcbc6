package io.zeph.party.internal.ledger;

import io.zeph.crypto.internal.Bytes;

/** A Kafka record to send, whose key is written as UTF-8. */
public record OutgoingRecord(String topic, String key, Bytes value) {}
