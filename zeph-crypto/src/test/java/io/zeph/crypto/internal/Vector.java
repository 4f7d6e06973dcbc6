package io.zeph.crypto.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** One section of {@code vectors/vectors.txt}. */
public record Vector(Map<String, String> fields) {
  public static List<Vector> of(String kind) throws IOException {
    List<Vector> vectors =
        Arrays.stream(Files.readString(Path.of("vectors/vectors.txt")).split("\n\\[", -1))
            .filter(section -> section.startsWith(kind + "]"))
            .map(Vector::parse)
            .toList();
    assertThat(vectors).as("vectors of kind %s", kind).isNotEmpty();
    return vectors;
  }

  private static Vector parse(String section) {
    return new Vector(
        section
            .lines()
            .map(line -> line.split(" =", 2))
            .filter(parts -> parts.length == 2)
            .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1].strip())));
  }

  public static Nonce parseNonce(String hex) {
    ByteBuffer bytes = Bytes.fromHex(hex).asBuffer();
    return new Nonce(bytes.getLong(), bytes.getInt());
  }

  public boolean isValid() {
    return !fields.containsKey("invalid");
  }

  public String text(String name) {
    return Objects.requireNonNull(fields.get(name), name);
  }

  public List<String> list(String name) {
    return text(name).isEmpty() ? List.of() : List.of(text(name).split(" ", -1));
  }

  public long number(String name) {
    return Long.parseLong(text(name));
  }

  public int[] numbers(String name) {
    return list(name).stream().mapToInt(Integer::parseInt).toArray();
  }

  public Bytes bytes(String name) {
    return Bytes.fromHex(text(name));
  }

  public byte[] array(String name) {
    return bytes(name).toArray();
  }

  public Secret secret(String name) {
    return Secret.of(array(name));
  }

  public Nonce nonce(String name) {
    return parseNonce(text(name));
  }

  public long[] words(String name) {
    long[] words = new long[bytes(name).length() / Long.BYTES];
    bytes(name).asBuffer().order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(words);
    return words;
  }
}
