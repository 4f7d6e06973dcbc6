package io.zeph.shared.internal.wire;

import java.io.IOException;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/** An Avro decoder over untrusted bytes, which believes no length beyond what is left of them. */
final class BoundedInput {
  private static final int MAX_DEPTH = 128;

  /** An item of one byte takes dozens in memory, so only a longer input may have more items. */
  private static final int FREE_ITEMS = 1 << 17;

  private static final int BYTES_PER_ITEM = 8;

  private final BinaryDecoder decoder;
  private final byte[] source;
  private final int end;
  private int depth;
  private int itemsLeft;

  BoundedInput(byte[] bytes, int offset, int length) {
    decoder = DecoderFactory.get().binaryDecoder(bytes, offset, length, null);
    source = bytes;
    end = offset + length;
    itemsLeft = Math.max(FREE_ITEMS, length / BYTES_PER_ITEM);
  }

  BinaryDecoder avro() {
    return decoder;
  }

  /** Reads how many items of a list or map follow. Each takes at least a byte. */
  int readCount() throws IOException {
    int count = readLength();
    itemsLeft -= count;
    if (itemsLeft < 0) {
      throw new MalformedException("too many items");
    }
    return count;
  }

  private int readLength() throws IOException {
    long length = decoder.readLong();
    if (length < 0 || length > decoder.inputStream().available()) {
      throw new MalformedException("a length runs past the end");
    }
    return (int) length;
  }

  byte[] readBytes() throws IOException {
    byte[] bytes = new byte[readLength()];
    decoder.readFixed(bytes);
    return bytes;
  }

  /** Reads Avro {@code bytes} that hold little-endian words, with one copy. */
  long[] readWords() throws IOException {
    int length = readLength();
    if (length % Long.BYTES != 0) {
      throw new MalformedException("a vector ends inside a word");
    }
    long[] words = new long[length / Long.BYTES];
    Words.read(source, position(), words);
    decoder.skipFixed(length);
    return words;
  }

  int readIndex(int size) throws IOException {
    int index = decoder.readInt();
    if (index < 0 || index >= size) {
      throw new MalformedException("unknown variant");
    }
    return index;
  }

  /** Where in the source the next byte is. */
  int position() throws IOException {
    return end - decoder.inputStream().available();
  }

  void enter() {
    if (++depth > MAX_DEPTH) {
      throw new MalformedException("nested too deeply");
    }
  }

  void leave() {
    depth--;
  }

  void expectEnd() throws IOException {
    if (!decoder.isEnd()) {
      throw new MalformedException("trailing bytes");
    }
  }
}
