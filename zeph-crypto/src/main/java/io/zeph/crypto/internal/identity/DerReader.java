package io.zeph.crypto.internal.identity;

import java.util.Arrays;

/**
 * Steps through the content of one element in strict DER, of less than 64 KiB. Anything but what
 * the caller expects is an {@link IllegalArgumentException}.
 */
final class DerReader {
  private static final int LONG_FORM = 0x80;

  private final byte[] bytes;
  private final int start;
  private final int end;
  private int position;

  DerReader(byte[] bytes) {
    this(bytes, 0, 0, bytes.length);
  }

  private DerReader(byte[] bytes, int start, int position, int end) {
    this.bytes = bytes;
    this.start = start;
    this.position = position;
    this.end = end;
  }

  static void require(boolean expected) {
    if (!expected) {
      throw new IllegalArgumentException("not the expected DER");
    }
  }

  boolean isAt(int tag) {
    return position < end && Byte.toUnsignedInt(bytes[position]) == tag;
  }

  /** Passes an element, and returns a reader of its content. */
  DerReader next(int tag) {
    int first = position;
    require(octet() == tag);
    int length = octet();
    if (length == LONG_FORM + 1) {
      length = octet();
      require(length >= LONG_FORM);
    } else if (length >= LONG_FORM) {
      require(length == LONG_FORM + 2);
      length = (octet() << Byte.SIZE) | octet();
      require(length > 0xff);
    }
    return new DerReader(bytes, first, pass(length), position);
  }

  /** As {@link #next}, for an element after which nothing may come. */
  DerReader last(int tag) {
    DerReader content = next(tag);
    require(position == end);
    return content;
  }

  /** Passes exactly these bytes. */
  DerReader skip(byte[] expected) {
    require(Arrays.equals(bytes, pass(expected.length), position, expected, 0, expected.length));
    return this;
  }

  byte[] take(int length) {
    return Arrays.copyOfRange(bytes, pass(length), position);
  }

  byte[] rest() {
    return take(end - position);
  }

  /** The rest, which must have this length. */
  byte[] rest(int length) {
    require(length == end - position);
    return rest();
  }

  int decimal(int digits) {
    int number = 0;
    for (int i = 0; i < digits; i++) {
      int digit = octet() - '0';
      require(digit >= 0 && digit <= 9);
      number = 10 * number + digit;
    }
    return number;
  }

  /** The whole element, with its tag and length. */
  byte[] encoded() {
    return Arrays.copyOfRange(bytes, start, end);
  }

  private int octet() {
    return Byte.toUnsignedInt(bytes[pass(1)]);
  }

  /** Returns the position before the step. */
  private int pass(int length) {
    require(length <= end - position);
    position += length;
    return position - length;
  }
}
