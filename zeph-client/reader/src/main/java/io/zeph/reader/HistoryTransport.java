package io.zeph.reader;

import io.zeph.reader.internal.HttpExchange;
import io.zeph.reader.internal.KafkaExchange;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.Topics;
import java.net.URI;
import java.net.http.HttpClient;
import java.util.List;
import java.util.Map;

/**
 * Carries a reader's questions to the transformer. Both directions are sealed, so a transport is
 * trusted with nothing but delivery.
 */
public interface HistoryTransport extends AutoCloseable {
  /**
   * Talks to the brokers. It needs the rights to write to the records topic and to read the answers
   * topic.
   *
   * @param deployment the same name as the reader's
   * @param properties those of a Kafka client, with {@code bootstrap.servers}
   */
  static HistoryTransport kafka(String deployment, Map<String, ?> properties) {
    return new KafkaExchange(properties, new Topics(deployment));
  }

  /**
   * Talks to any instance of {@code zeph server}.
   *
   * @param token one of the server's, with the role {@code history}
   */
  static HistoryTransport http(HttpClient client, URI server, String token) {
    return new HttpExchange(client, server, token);
  }

  /**
   * Sends a question and waits.
   *
   * @return the answer, or for a list of grants one answer from each partition
   * @throws ZephException if there is none in time
   */
  List<byte[]> exchange(byte[] question);

  @Override
  default void close() {}
}
