package io.zeph.server;

import io.zeph.shared.InvalidInputException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a topic of JSON rows, and opens those that are sealed for one {@link Recipient}. Queries
 * can share a topic, so a row for another recipient is passed on as it is: see {@link
 * Result#isSealed}.
 *
 * <pre>
 * value.deserializer=io.zeph.server.RecipientDeserializer
 * zeph.recipient.key.file=/etc/zeph/recipient.key
 * isolation.level=read_committed
 * </pre>
 */
public final class RecipientDeserializer implements Deserializer<Result> {
  /** The consumer property with the path of the recipient's key file. */
  public static final String KEY_FILE_CONFIG = "zeph.recipient.key.file";

  private @Nullable Recipient recipient;

  /** For Kafka, which then calls {@link #configure}. */
  public RecipientDeserializer() {}

  /** Needs no configuration. */
  public RecipientDeserializer(Recipient recipient) {
    this.recipient = recipient;
  }

  @Override
  public void configure(Map<String, ?> configs, boolean isKey) {
    Object file = configs.get(KEY_FILE_CONFIG);
    if (file != null) {
      try {
        recipient = Recipient.ofKeyFile(Path.of(file.toString()));
      } catch (InvalidInputException e) {
        throw new ConfigException(KEY_FILE_CONFIG + ": " + e.getMessage());
      }
    }
    requireRecipient();
  }

  @Override
  public @Nullable Result deserialize(String topic, byte @Nullable [] row) {
    if (row == null) {
      return null;
    }
    try {
      return requireRecipient().open(row).or(() -> Result.parse(row)).orElseThrow();
    } catch (InvalidInputException e) {
      throw new SerializationException("cannot read a row of " + topic + ": " + e.getMessage());
    }
  }

  private Recipient requireRecipient() {
    if (recipient == null) {
      throw new ConfigException("set " + KEY_FILE_CONFIG + " to the recipient's key file");
    }
    return recipient;
  }
}
