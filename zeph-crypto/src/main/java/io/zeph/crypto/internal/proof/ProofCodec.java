package io.zeph.crypto.internal.proof;

import io.zeph.crypto.internal.Bytes;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Messages to and from the Rust library: numbers of 8 bytes, and lists behind their lengths. */
final class ProofCodec {
  private ProofCodec() {}

  static final class Encoder {
    private ByteBuffer buffer = ByteBuffer.allocate(1024);

    Encoder number(long number) {
      room(Long.BYTES).putLong(number);
      return this;
    }

    Encoder numbers(long[] numbers) {
      number(numbers.length);
      for (long number : numbers) {
        number(number);
      }
      return this;
    }

    Encoder bytes(byte[] bytes) {
      number(bytes.length).room(bytes.length).put(bytes);
      return this;
    }

    Encoder text(String text) {
      return bytes(text.getBytes(StandardCharsets.UTF_8));
    }

    <T> Encoder list(Collection<T> items, Consumer<T> write) {
      number(items.size());
      items.forEach(write);
      return this;
    }

    Encoder shape(Shape shape) {
      return text(shape.source())
          .list(shape.inputs(), input -> text(input.name()).number(input.min()).number(input.max()))
          .number(Math.max(0, shape.batchTicks()))
          .number(Math.max(0, shape.batches()))
          .number(Math.max(0, shape.maxProofBytes()));
    }

    Encoder parameters(Map<String, List<Long>> parameters) {
      return list(
          parameters.entrySet(),
          entry -> text(entry.getKey()).list(entry.getValue(), this::number));
    }

    Encoder instance(Instance instance) {
      return bytes(instance.context().toArray())
          .parameters(instance.parameters())
          .numbers(instance.localSeconds())
          .list(
              instance.present(), present -> bytes(flags(present, instance.localSeconds().length)))
          .list(
              instance.commitments(),
              input -> list(input, commitment -> bytes(commitment.toArray())));
    }

    Encoder readings(long[][] readings) {
      return list(Arrays.asList(readings), this::numbers);
    }

    Encoder proof(Proof proof) {
      return list(proof.outputs(), this::number).bytes(proof.bytes().toArray());
    }

    /** The message, and then padding that the library does not read. */
    byte[] array() {
      return buffer.array();
    }

    /** A tick beyond the period makes the list too long, so that the library refuses it. */
    private static byte[] flags(BitSet present, int ticks) {
      byte[] flags = new byte[present.length() > ticks ? ticks + 1 : ticks];
      for (int tick = 0; tick < flags.length; tick++) {
        flags[tick] = (byte) (present.get(tick) ? 1 : 0);
      }
      return flags;
    }

    private ByteBuffer room(int length) {
      if (buffer.remaining() < length) {
        int capacity = Math.max(2 * buffer.capacity(), Math.addExact(buffer.position(), length));
        buffer = ByteBuffer.allocate(capacity).put(buffer.flip());
      }
      return buffer;
    }
  }

  static final class Decoder {
    private final ByteBuffer buffer;

    Decoder(byte[] message) {
      buffer = ByteBuffer.wrap(message);
    }

    long number() {
      return buffer.getLong();
    }

    int size() {
      return Math.toIntExact(number());
    }

    double real() {
      return buffer.getDouble();
    }

    boolean flag() {
      return number() != 0;
    }

    Bytes bytes() {
      byte[] bytes = new byte[size()];
      buffer.get(bytes);
      return Bytes.wrap(bytes);
    }

    String text() {
      return new String(bytes().toArray(), StandardCharsets.UTF_8);
    }

    <T> List<T> list(Supplier<T> item) {
      List<T> items = new ArrayList<>();
      for (int left = size(); left > 0; left--) {
        items.add(item.get());
      }
      return List.copyOf(items);
    }
  }
}
