package io.zeph.producer.internal.chain;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.crypto.internal.stream.PayloadCipher;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.RawEvents;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Schema;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** The single readings of the raw attributes, from the last record on. */
final class RawPayloads {
  /** Room for a record's marks, lengths and tags. */
  private static final int RECORD_OVERHEAD = 1024;

  private static final int PAYLOAD_OVERHEAD = 32;

  private final int[] attributes;
  private final PayloadCipher[] ciphers;
  private final ByteBuffer[] buffers;
  private final int eventsPerRecord;
  private int events;

  RawPayloads(Schema schema, Credentials credentials) {
    int count = credentials.rawAttributes().size();
    if (Set.copyOf(credentials.rawAttributes()).size() != count) {
      throw new InvalidInputException("the credentials name a raw attribute twice");
    }
    attributes = new int[count];
    ciphers = new PayloadCipher[count];
    buffers = new ByteBuffer[count];
    for (int i = 0; i < count; i++) {
      String name = credentials.rawAttributes().get(i);
      Attribute attribute =
          schema
              .attribute(name)
              .orElseThrow(
                  () ->
                      new InvalidInputException(
                          "the credentials name the raw attribute "
                              + name
                              + ", but their schema has none"));
      attributes[i] = schema.attributes().indexOf(attribute);
      ciphers[i] =
          PayloadCipher.create(
              credentials.master(), credentials.stream(), RawEvents.treeDefinition(attribute));
      buffers[i] = ByteBuffer.allocate(RawEvents.EVENT_BYTES);
    }
    int macBytes = schema.integrity() ? schema.columns().size() * (1 + MacField.BYTES) : 0;
    int room = Topics.MAX_MESSAGE_BYTES - RECORD_OVERHEAD - schema.width() * Long.BYTES - macBytes;
    eventsPerRecord =
        count == 0
            ? Integer.MAX_VALUE
            : Math.max(1, (room / count - PAYLOAD_OVERHEAD) / RawEvents.EVENT_BYTES);
  }

  /** Allocates only while the buffers grow to the size of the busiest record. */
  void add(long timeMillis, EncodedReading reading) {
    for (int i = 0; i < buffers.length; i++) {
      if (!buffers[i].hasRemaining()) {
        buffers[i] = ByteBuffer.allocate(2 * buffers[i].capacity()).put(buffers[i].flip());
      }
      boolean present = reading.isPresent(attributes[i]);
      RawEvents.append(buffers[i], timeMillis, present, present ? reading.value(attributes[i]) : 0);
    }
    events++;
  }

  /** Whether one more reading would make the record too large. */
  boolean isFull() {
    return events >= eventsPerRecord;
  }

  /** How many bytes {@link #save} writes. */
  int savedLength() {
    return Arrays.stream(buffers).mapToInt(ByteBuffer::position).sum();
  }

  void save(ByteBuffer out) {
    for (ByteBuffer buffer : buffers) {
      out.put(buffer.duplicate().flip());
    }
  }

  /** Takes back what {@link #save} wrote of so many readings. */
  void restore(ByteBuffer in, int readings) {
    events = readings;
    for (int i = 0; i < buffers.length && readings > 0; i++) {
      byte[] saved = new byte[readings * RawEvents.EVENT_BYTES];
      in.get(saved);
      buffers[i] = ByteBuffer.wrap(saved).position(saved.length);
    }
  }

  /** Seals the readings, and forgets them. */
  List<Bytes> seal(long tick, Nonce nonce) {
    if (events == 0 || buffers.length == 0) {
      events = 0;
      return List.of();
    }
    events = 0;
    List<Bytes> payloads = new ArrayList<>(buffers.length);
    for (int i = 0; i < buffers.length; i++) {
      byte[] plain = Arrays.copyOf(buffers[i].array(), buffers[i].position());
      payloads.add(ciphers[i].seal(tick, nonce, plain));
      buffers[i].clear();
    }
    return payloads;
  }
}
