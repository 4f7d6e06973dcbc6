package io.zeph.producer.internal.outbox;

/** Names a stream among all that share a state directory. */
public record StreamKey(String deployment, String stream) {}
