package io.zeph.tests.compatibility;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** The first value in a file of a producer's state directory, behind its length and checksum. */
final class FirstFrame {
  private static final int HEADER = 2 * Integer.BYTES;

  private FirstFrame() {}

  static byte[] read(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    return Arrays.copyOfRange(bytes, HEADER, HEADER + ByteBuffer.wrap(bytes).getInt());
  }

  /** The new value must be as long as the old. */
  static void replace(Path file, byte[] value) throws IOException {
    CRC32C checksum = new CRC32C();
    checksum.update(value);
    byte[] bytes = Files.readAllBytes(file);
    ByteBuffer.wrap(bytes).putInt(value.length).putInt((int) checksum.getValue()).put(value);
    Files.write(file, bytes);
  }
}
