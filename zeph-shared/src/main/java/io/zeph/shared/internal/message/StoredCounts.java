package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.wire.Frozen;
import io.zeph.shared.internal.wire.Words;

/**
 * The byte layout of {@link SummedCounts}. What a sum has above 64 bits is less than its number of
 * records, so it mostly fits one byte.
 *
 * @param high little-endian numbers of {@code highBytes} bytes each
 */
record StoredCounts(Words low, int highBytes, Bytes high, Bytes mac)
    implements Frozen<SummedCounts> {
  StoredCounts {
    if (highBytes < 1 || highBytes > Long.BYTES || high.length() % highBytes != 0) {
      throw new IllegalArgumentException("the high parts are not whole numbers of 1 to 8 bytes");
    }
  }

  StoredCounts(SummedCounts counts) {
    this(counts, bytesOfLargest(counts.high().array()));
  }

  private StoredCounts(SummedCounts counts, int highBytes) {
    this(counts.low(), highBytes, pack(counts.high().array(), highBytes), counts.mac());
  }

  @Override
  public SummedCounts upgrade() {
    byte[] packed = high.toArray();
    long[] numbers = new long[packed.length / highBytes];
    for (int i = 0, at = 0; i < numbers.length; i++) {
      for (int place = 0; place < highBytes; place++) {
        numbers[i] |= (packed[at++] & 0xffL) << (Byte.SIZE * place);
      }
    }
    return new SummedCounts(low, Words.wrap(numbers), mac);
  }

  private static int bytesOfLargest(long[] numbers) {
    long bits = 1;
    for (long number : numbers) {
      bits |= number;
    }
    return Long.BYTES - Long.numberOfLeadingZeros(bits) / Byte.SIZE;
  }

  private static Bytes pack(long[] numbers, int bytesEach) {
    byte[] packed = new byte[numbers.length * bytesEach];
    for (int i = 0, at = 0; i < numbers.length; i++) {
      for (int place = 0; place < bytesEach; place++) {
        packed[at++] = (byte) (numbers[i] >>> (Byte.SIZE * place));
      }
    }
    return Bytes.wrap(packed);
  }
}
