package io.zeph.tests.fuzz;

import io.zeph.crypto.internal.Secret;
import io.zeph.producer.ZephProducer;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.Credentials;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32C;

/**
 * A producer that starts on a damaged state directory. The input is its journal or its checkpoint,
 * as it is or with the checksums mended, so that the decoders behind them see it too.
 */
final class JournalTarget implements FuzzTarget {
  private static final List<String> FILES = List.of("journal-000000000000000000", "checkpoint");
  private static final String CREDENTIALS =
      new Credentials(
              "test",
              "a",
              1,
              0,
              Secret.of(new byte[32]),
              Scene.SCHEMA,
              List.of(),
              false,
              null,
              true)
          .toText();
  private static final Instant NOW = Instant.ofEpochMilli(Scene.START);
  private static final int HEADER = 2 * Integer.BYTES;

  private final Path scratch;

  JournalTarget(Path scratch) {
    this.scratch = scratch;
  }

  @Override
  public List<byte[]> seeds() {
    try {
      produce(Folders.emptied(scratch));
      List<byte[]> seeds = new ArrayList<>();
      for (int kind = 0; kind < 2 * FILES.size(); kind++) {
        seeds.add(
            FuzzTarget.withKind(kind, Files.readAllBytes(scratch.resolve(FILES.get(kind % 2)))));
      }
      return seeds;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public boolean run(byte[] input) throws IOException {
    int kind = FuzzTarget.kind(input, 2 * FILES.size());
    byte[] content = FuzzTarget.body(input);
    if (kind >= FILES.size()) {
      mendChecksums(content);
    }
    Files.write(Folders.emptied(scratch).resolve(FILES.get(kind % 2)), content);
    try {
      produce(scratch);
      return true;
    } catch (ZephException e) {
      return false;
    }
  }

  private static void produce(Path directory) {
    try (ZephProducer producer =
        ZephProducer.builder(directory)
            .transport((deployment, stream, record) -> CompletableFuture.completedFuture(null))
            .closeTimeout(Duration.ofSeconds(1))
            .clock(() -> NOW)
            .open(CREDENTIALS)) {
      producer.send(Map.of("level", 1));
    }
  }

  private static void mendChecksums(byte[] frames) {
    ByteBuffer buffer = ByteBuffer.wrap(frames);
    for (int at = 0; at + HEADER < frames.length; at += HEADER + buffer.getInt(at)) {
      int length = Math.min(Math.max(1, buffer.getInt(at)), frames.length - at - HEADER);
      CRC32C checksum = new CRC32C();
      checksum.update(frames, at + HEADER, length);
      buffer.putInt(at, length).putInt(at + Integer.BYTES, (int) checksum.getValue());
    }
  }
}
