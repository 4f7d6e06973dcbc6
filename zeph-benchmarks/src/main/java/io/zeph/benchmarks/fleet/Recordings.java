package io.zeph.benchmarks.fleet;

import io.zeph.benchmarks.trustees.Homes;
import io.zeph.producer.internal.chain.Chain;
import io.zeph.producer.internal.chain.ClockLimits;
import io.zeph.producer.internal.kafka.KafkaTransport;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The fleet's devices. Each encrypts all its readings as soon as it is enrolled, into a file for
 * each window, so that a device takes no memory and little time while windows are measured.
 */
final class Recordings implements AutoCloseable {
  private static final int BUFFER_BYTES = 1 << 16;

  private final Path folder;
  private final long firstStart;
  private final List<DataOutputStream> files = new ArrayList<>();
  private final SecureRandom random = new SecureRandom();
  private final KafkaTransport transport;

  Recordings(Launcher launcher, long firstStart, int windows) throws IOException {
    this.folder = Files.createDirectory(launcher.folder().resolve("recordings"));
    this.firstStart = firstStart;
    transport = new KafkaTransport(launcher.kafka());
    for (int window = 0; window < windows; window++) {
      files.add(
          new DataOutputStream(
              new BufferedOutputStream(Files.newOutputStream(fileOf(window)), BUFFER_BYTES)));
    }
  }

  long startOf(int window) {
    return firstStart + window * Meters.WINDOW_MILLIS;
  }

  /** Records devices of one schema, from a window to the last. */
  synchronized void add(List<Credentials> devices, int firstWindow) throws IOException {
    Schema schema = SchemaParser.parse("schema", devices.get(0).schemaYaml());
    EncodedReading reading = new ReadingEncoder(schema).newReading();
    List<byte[]> records = new ArrayList<>();
    for (Credentials device : devices) {
      int home = Meters.numberOf(device.stream());
      try (Chain chain =
          Chain.start(
              schema,
              device,
              ClockLimits.NONE,
              random,
              startOf(firstWindow) / schema.tickMillis())) {
        for (int window = firstWindow; window < files.size(); window++) {
          reading.setEncoded(0, Homes.watts(home, startOf(window)));
          Chain.Result result = chain.add(reading, startOf(window), records::add);
          chain.advance(startOf(window + 1), records::add);
          if (result != Chain.Result.ADDED || records.size() != 1) {
            throw new IllegalStateException("a reading did not make one record: " + result);
          }
          byte[] record = records.remove(0);
          files.get(window).writeInt(home);
          files.get(window).writeShort(record.length);
          files.get(window).write(record);
        }
      }
    }
  }

  /**
   * Sends a window's records of the homes from {@code first} on, and returns their number once the
   * broker has them.
   */
  synchronized int play(int window, int first) throws IOException {
    files.get(window).writeInt(-1);
    files.get(window).close();
    List<CompletableFuture<Void>> arrivals = new ArrayList<>();
    try (DataInputStream file =
        new DataInputStream(
            new BufferedInputStream(Files.newInputStream(fileOf(window)), BUFFER_BYTES))) {
      for (int home = file.readInt(); home >= 0; home = file.readInt()) {
        byte[] record = file.readNBytes(file.readUnsignedShort());
        if (home >= first) {
          arrivals.add(transport.send(Topics.DEFAULT_DEPLOYMENT, Meters.nameOf(home), record));
        }
      }
    }
    arrivals.forEach(CompletableFuture::join);
    Files.delete(fileOf(window));
    return arrivals.size();
  }

  @Override
  public synchronized void close() throws IOException {
    transport.close();
    for (DataOutputStream file : files) {
      file.close();
    }
  }

  private Path fileOf(int window) {
    return folder.resolve(Integer.toString(window));
  }
}
