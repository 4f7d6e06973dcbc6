package io.zeph.crypto.internal.auth;

import io.zeph.crypto.internal.Bytes;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import org.bouncycastle.util.BigIntegers;

/**
 * Arithmetic modulo the prime 2^127 - 1, for homomorphic MACs: tags that can be added up like the
 * ciphertexts that they cover. In a vector, a MAC is its low word and then its high one. As bytes,
 * it is big-endian.
 */
public final class MacField {
  public static final int BYTES = 16;
  public static final int WORDS = 2;
  public static final BigInteger MODULUS = BigInteger.ONE.shiftLeft(127).subtract(BigInteger.ONE);

  private MacField() {}

  /** Whether these are the bytes of a number below 2^127. */
  public static boolean isMac(Bytes mac) {
    return mac.length() == BYTES && mac.longAt(0) >= 0;
  }

  public static long[] words(List<Bytes> macs) {
    long[] words = new long[WORDS * macs.size()];
    for (int i = 0; i < macs.size(); i++) {
      words[WORDS * i + 1] = macs.get(i).longAt(0);
      words[WORDS * i] = macs.get(i).longAt(Long.BYTES);
    }
    return words;
  }

  /** Adds MACs below 2^127 to as many others. The sums stay below 2^127. */
  public static void add(long[] macs, long[] sums) {
    for (int i = 0; i < sums.length; i += WORDS) {
      add(macs[i], macs[i + 1], sums, i);
    }
  }

  private static void add(long macLow, long macHigh, long[] sums, int i) {
    long low = sums[i] + macLow;
    long high = sums[i + 1] + macHigh + (Long.compareUnsigned(low, macLow) < 0 ? 1 : 0);
    // 2^127 is 1 in this field.
    long wrapped = high >>> 63;
    sums[i] = low + wrapped;
    sums[i + 1] = (high & Long.MAX_VALUE) + (wrapped == 1 && sums[i] == 0 ? 1 : 0);
  }

  /**
   * Adds an unsigned word times {@code 2^exponent} to one MAC. In this field that is a rotation.
   */
  public static void addShifted(long word, int exponent, long[] sum) {
    int by = exponent % 127;
    long low = by < Long.SIZE ? word << by : 0;
    long high = by < Long.SIZE ? word >>> 1 >>> (63 - by) : word << (by - Long.SIZE);
    long wrapped = by < Long.SIZE ? 0 : word >>> (127 - by);
    add(low | wrapped, high & Long.MAX_VALUE, sum, 0);
  }

  /** The modulus is all ones, so this flips each MAC's 127 bits. */
  public static long[] negated(long[] macs) {
    long[] negated = new long[macs.length];
    for (int i = 0; i < macs.length; i++) {
      negated[i] = i % WORDS == 0 ? ~macs[i] : ~macs[i] & Long.MAX_VALUE;
    }
    return negated;
  }

  /** The unsigned number of two words, not reduced. */
  public static BigInteger number(long low, long high) {
    return new BigInteger(1, ByteBuffer.allocate(BYTES).putLong(high).putLong(low).array());
  }

  /** The bytes of one MAC below 2^127. The modulus itself is written as zero. */
  public static Bytes bytes(long[] mac) {
    long keep = (~mac[0] | (mac[1] ^ Long.MAX_VALUE)) == 0 ? 0 : -1;
    return Bytes.wrap(
        ByteBuffer.allocate(BYTES).putLong(mac[1] & keep).putLong(mac[0] & keep).array());
  }

  public static Bytes bytes(BigInteger number) {
    return Bytes.of(BigIntegers.asUnsignedByteArray(BYTES, number.mod(MODULUS)));
  }
}
