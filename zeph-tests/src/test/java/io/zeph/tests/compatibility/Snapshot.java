package io.zeph.tests.compatibility;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.tests.world.Logs;
import io.zeph.tests.world.MemoryStore;
import io.zeph.tests.world.Task;
import io.zeph.tests.world.World;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** All that is durable at one instant: Kafka's topics, the transformer's stores and the ledgers. */
@SuppressWarnings("ArrayRecordComponent") // Bytes on their way to a file, never compared.
record Snapshot(
    long now, List<Logs.Message> messages, List<Saved> tasks, byte[] ledger, byte[] trusteeLedger) {
  private static final ObjectMapper JSON = new ObjectMapper();

  record Cell(byte[] key, byte[] value) {}

  record Saved(int position, List<Cell> state, List<Cell> records) {}

  static Snapshot of(World world, byte[] ledger, byte[] trusteeLedger) {
    List<Saved> tasks =
        world.tasks().stream()
            .map(task -> new Saved(task.position(), cells(task.state()), cells(task.records())))
            .toList();
    return new Snapshot(world.now(), world.logs().all(), tasks, ledger, trusteeLedger);
  }

  static Snapshot read(Path file) throws IOException {
    try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
      return JSON.readValue(in, Snapshot.class);
    }
  }

  void write(Path file) throws IOException {
    Files.createDirectories(file.getParent());
    JSON.writeValue(new GZIPOutputStream(Files.newOutputStream(file)), this);
  }

  Stream<byte[]> storedValues() {
    return tasks.stream()
        .flatMap(task -> Stream.concat(task.state().stream(), task.records().stream()))
        .map(Cell::value);
  }

  /** Starts the transformer on its stores, each value of which passes through {@code edit}. */
  void loadInto(World world, UnaryOperator<byte[]> edit) {
    messages.forEach(world.logs()::append);
    for (int i = 0; i < tasks.size(); i++) {
      Task task = world.tasks().get(i);
      task.crash();
      tasks.get(i).state().forEach(cell -> task.state().put(cell.key(), edit.apply(cell.value())));
      tasks
          .get(i)
          .records()
          .forEach(cell -> task.records().put(cell.key(), edit.apply(cell.value())));
      task.seek(tasks.get(i).position());
      task.commit();
      task.start(now);
    }
  }

  private static List<Cell> cells(MemoryStore store) {
    return store.entries().entrySet().stream()
        .map(entry -> new Cell(entry.getKey(), entry.getValue()))
        .toList();
  }
}
