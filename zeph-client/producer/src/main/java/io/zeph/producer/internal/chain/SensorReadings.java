package io.zeph.producer.internal.chain;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.auth.Box;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.message.SensorHeader;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.KeyText;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Seals a sensor's readings until their batch ends. Each value goes with its layout, so credentials
 * with other units or bounds cannot give it another meaning.
 */
final class SensorReadings {
  private static final int LAYOUT_BYTES = 16;

  private final List<ProvedFunction.Input> inputs;
  private final int[] attributes;
  private final List<Bytes> layouts;
  private final List<Bytes> shortLayouts;
  private final Box box;

  SensorReadings(Schema schema, SensorKeys sensor) {
    List<Attribute> signed = schema.sensor().attributes();
    inputs = signed.stream().map(ProvedFunction.Input::of).toList();
    attributes = signed.stream().mapToInt(schema.attributes()::indexOf).toArray();
    layouts = inputs.stream().map(input -> input.layout(schema.tickMillis())).toList();
    shortLayouts = layouts.stream().map(layout -> layout.prefix(LAYOUT_BYTES)).toList();
    box = new Box(Kdf.derive(sensor.keys().seed(), "zeph/v2/sensor-open-batch", KeyText.LENGTH));
  }

  int parts() {
    return inputs.size();
  }

  /** A value beyond its bounds counts as missing, since proofs rely on them. */
  SensorState.SealedTick seal(long tick, EncodedReading reading) {
    ByteBuffer plain =
        ByteBuffer.allocate(Long.BYTES + parts() * (LAYOUT_BYTES + Long.BYTES)).putLong(tick);
    for (int part = 0; part < parts(); part++) {
      long value = reading.value(attributes[part]);
      if (reading.isPresent(attributes[part])
          && value >= inputs.get(part).min()
          && value <= inputs.get(part).max()) {
        plain.put(shortLayouts.get(part).asBuffer()).putLong(value);
      }
    }
    Bytes sealed = box.seal(plain.array());
    Arrays.fill(plain.array(), (byte) 0);
    return new SensorState.SealedTick(tick, sealed);
  }

  /**
   * Fills in a batch's values, and returns its parts without commitments. A tick that is damaged or
   * outside the batch counts as missing.
   *
   * @param values for each part, one for each tick
   */
  List<SensorHeader.Part> open(
      List<SensorState.SealedTick> readings, long fromTick, long[][] values) {
    List<BitSet> present = layouts.stream().map(unused -> new BitSet()).toList();
    for (SensorState.SealedTick reading : readings) {
      byte[] opened = box.open(reading.values()).orElse(null);
      if (opened == null) {
        continue;
      }
      ByteBuffer plain = ByteBuffer.wrap(opened);
      long at = plain.getLong() - fromTick;
      while (at >= 0 && at < values[0].length && plain.hasRemaining()) {
        byte[] layout = new byte[LAYOUT_BYTES];
        long value = plain.get(layout).getLong();
        int part = shortLayouts.indexOf(Bytes.wrap(layout));
        if (part >= 0) {
          values[part][(int) at] = value;
          present.get(part).set((int) at);
        }
      }
      Arrays.fill(plain.array(), (byte) 0);
    }
    return IntStream.range(0, parts())
        .mapToObj(
            part ->
                new SensorHeader.Part(
                    layouts.get(part), Bytes.wrap(present.get(part).toByteArray()), Bytes.EMPTY))
        .toList();
  }
}
