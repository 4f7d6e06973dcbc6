package io.zeph.tests.fuzz;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** Code that must survive any bytes. Whatever it throws is a finding. */
interface FuzzTarget {
  /** Valid inputs, from which the fuzzer starts. */
  List<byte[]> seeds();

  /** Returns whether the input was accepted, and not refused in the documented way. */
  boolean run(byte[] input) throws IOException;

  /** Many targets choose a decoder by the first byte. */
  static byte[] withKind(int kind, byte[] body) {
    return ByteBuffer.allocate(1 + body.length).put((byte) kind).put(body).array();
  }

  static int kind(byte[] input, int kinds) {
    return input.length == 0 ? 0 : Byte.toUnsignedInt(input[0]) % kinds;
  }

  static byte[] body(byte[] input) {
    return Arrays.copyOfRange(input, Math.min(1, input.length), input.length);
  }
}
