package io.zeph.producer;

import java.io.IOException;
import java.util.concurrent.CompletionStage;

/**
 * Carries a producer's records where Kafka cannot be reached directly, for example over MQTT or
 * HTTP to a {@link KafkaGateway}. Records are encrypted and authenticated, so the carrier needs no
 * key and no trust.
 */
@FunctionalInterface
public interface Transport {
  /**
   * Sends one record. Calls come from one thread, oldest record first, and may block. A record
   * stays in the outbox until the returned stage completes normally. If it fails, throws, or takes
   * over three minutes, the same bytes come again. Duplicates and reordering do no harm.
   *
   * @param deployment the name of the deployment that the stream is enrolled in
   * @param stream the stream's id, which the record also holds
   */
  CompletionStage<?> send(String deployment, String stream, byte[] record) throws IOException;
}
