package io.zeph.producer;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** A clock and a network that a test controls. */
final class Device {
  final AtomicLong now = new AtomicLong(TestStream.START);
  final AtomicBoolean online = new AtomicBoolean(true);
  final List<byte[]> attempts = Collections.synchronizedList(new ArrayList<>());
  private final List<byte[]> arrived = Collections.synchronizedList(new ArrayList<>());

  ProducerBuilder builder(Path state) {
    return ZephProducer.builder(state)
        .clock(() -> Instant.ofEpochMilli(now.get()))
        .transport(
            (deployment, stream, record) -> {
              attempts.add(record);
              if (!online.get()) {
                throw new IOException("no network");
              }
              arrived.add(record);
              return CompletableFuture.completedFuture(null);
            });
  }

  void atTick(long ticksFromStart) {
    now.set(TestStream.START + ticksFromStart * TestStream.TICK);
  }

  List<byte[]> arrived() {
    return List.copyOf(arrived);
  }

  /** Decrypts what has arrived for a range of ticks from the start. */
  long[] sum(TestStream stream, long from, long until) {
    return stream.decrypt(arrived(), TestStream.FIRST_TICK + from, TestStream.FIRST_TICK + until);
  }

  /** Copies a state directory's files over those of another folder, as {@code cp} does. */
  static Path copy(Path from, Path to) throws IOException {
    Files.createDirectories(to);
    for (Path file : files(from)) {
      Files.write(to.resolve(file.getFileName()), Files.readAllBytes(file));
    }
    return to;
  }

  static List<Path> files(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().toList();
    }
  }
}
