package io.zeph.producer.internal.chain;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.stream.StreamAuth;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.wire.Format;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.io.BinaryData;
import org.jspecify.annotations.Nullable;

/**
 * Writes the bytes of {@link CipherRecord#FORMAT} with one copy of the vector. The general codec
 * makes four, which costs more than the encryption.
 */
final class RecordWriter {
  private static final int MAX_VARINT = 10;
  private static final int MAX_MARK = 5 * MAX_VARINT + 1 + StreamAuth.TAG_LENGTH;
  private static final int MAX_LINK = 2 + StreamAuth.TAG_LENGTH;
  private static final byte LETTER = 'R';
  private static final byte VERSION = 1;

  private final MacKey ingestKey;
  private final int fixedLength;
  private byte[] scratch;
  private int at;

  RecordWriter(String stream, int epoch, MacKey ingestKey) {
    byte[] name = stream.getBytes(StandardCharsets.UTF_8);
    this.ingestKey = ingestKey;
    this.scratch = new byte[2 + name.length + 6 * MAX_VARINT + 2 * MAX_MARK + MAX_LINK];
    scratch[at++] = LETTER;
    scratch[at++] = VERSION;
    putBytes(name);
    putLong(epoch);
    this.fixedLength = at;
  }

  byte[] write(
      long chain,
      Mark tail,
      Mark head,
      @Nullable Bytes link,
      long[] values,
      List<Bytes> payloads,
      List<Bytes> macs) {
    at = fixedLength;
    putLong(chain);
    putMark(tail);
    putMark(head);
    putLong(link == null ? 0 : 1);
    if (link != null) {
      putBytes(link.toArray());
    }
    int vectorLength = values.length * Long.BYTES;
    putLong(vectorLength);
    int before = at;
    putList(payloads);
    putList(macs);

    int length = at + vectorLength;
    byte[] record = new byte[length + Format.TAG_LENGTH];
    System.arraycopy(scratch, 0, record, 0, before);
    ByteBuffer.wrap(record, before, vectorLength)
        .order(ByteOrder.LITTLE_ENDIAN)
        .asLongBuffer()
        .put(values);
    System.arraycopy(scratch, before, record, before + vectorLength, at - before);
    byte[] tag = ingestKey.gmac(head.node().nonce(), record, length);
    System.arraycopy(tag, 0, record, length, Format.TAG_LENGTH);
    return record;
  }

  private void putList(List<Bytes> items) {
    if (!items.isEmpty()) {
      int needed = at + 3 * MAX_VARINT;
      for (Bytes item : items) {
        needed += MAX_VARINT + item.length();
      }
      if (needed > scratch.length) {
        scratch = Arrays.copyOf(scratch, needed);
      }
      putLong(items.size());
      items.forEach(item -> putBytes(item.toArray()));
    }
    putLong(0);
  }

  private void putMark(Mark mark) {
    Node node = mark.node();
    putLong(node.tick());
    at += BinaryData.encodeBoolean(node.inner(), scratch, at);
    putLong(node.nonce().prefix());
    putLong(node.nonce().counter());
    putLong(mark.live());
    putBytes(mark.seal().toArray());
  }

  private void putBytes(byte[] bytes) {
    putLong(bytes.length);
    System.arraycopy(bytes, 0, scratch, at, bytes.length);
    at += bytes.length;
  }

  private void putLong(long value) {
    at += BinaryData.encodeLong(value, scratch, at);
  }
}
