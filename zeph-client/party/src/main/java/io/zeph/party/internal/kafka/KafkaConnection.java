package io.zeph.party.internal.kafka;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.journal.JournalLog;
import io.zeph.shared.internal.message.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A party's Kafka clients. They connect when its ledger first needs the journal, so that a fault in
 * the party's own files or settings is named without waiting for a broker.
 */
public final class KafkaConnection implements JournalLog, AutoCloseable {
  private final Map<String, Object> properties;
  private final Topics topics;
  private final String input;
  private final List<String> outputs;
  private final Duration timeout;
  private @Nullable Brokers brokers;
  private @Nullable KafkaJournal journal;

  /**
   * @param input the topic that the party reads
   * @param outputs the topics that it writes to, besides the journal
   */
  public KafkaConnection(
      Map<String, Object> properties,
      Topics topics,
      String input,
      List<String> outputs,
      Duration timeout) {
    this.properties = properties;
    this.topics = topics;
    this.input = input;
    this.outputs = outputs;
    this.timeout = timeout;
  }

  public Brokers brokers() {
    if (brokers == null) {
      brokers = Brokers.connect(properties, input, outputs, timeout);
    }
    return brokers;
  }

  @Override
  public long append(String ledger, List<Bytes> records) {
    return journal().append(ledger, records);
  }

  @Override
  public long end(String ledger) {
    return journal().end(ledger);
  }

  @Override
  public void read(String ledger, long from, long until, Reader reader) {
    journal().read(ledger, from, until, reader);
  }

  /** Only once the shell has stopped. */
  @Override
  public void close() {
    try (Brokers unusedBrokers = brokers;
        KafkaJournal unusedJournal = journal) {
      brokers = null;
      journal = null;
    }
  }

  private KafkaJournal journal() {
    if (journal == null) {
      journal = KafkaJournal.connect(properties, topics, brokers());
    }
    return journal;
  }
}
