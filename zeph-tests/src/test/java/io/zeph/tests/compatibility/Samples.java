package io.zeph.tests.compatibility;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.party.internal.keys.AtRestCipher;
import io.zeph.party.internal.keys.FileKeyStore;
import io.zeph.party.internal.keys.PartyKeyStore;
import java.lang.reflect.RecordComponent;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** One value of each format that is found in fixtures, even inside another value. */
final class Samples {
  private static final Pattern SEALED = Pattern.compile("\"sealed\":\"([^\"]+)");

  private final Map<String, byte[]> byFormat = new TreeMap<>();
  private final Set<String> phases = new TreeSet<>();
  private final Set<Bytes> seen = new HashSet<>();

  static Samples in(Fixtures fixtures, Path scratch) throws Exception {
    Samples samples = new Samples();
    for (Path file : fixtures.filesIn(fixtures.snapshots())) {
      samples.add(Snapshot.read(file), fixtures, scratch);
    }
    samples.add(Files.readAllBytes(fixtures.keyFile()));
    String credentials = Files.readString(fixtures.credentials()).strip();
    samples.add(Base64.getUrlDecoder().decode(credentials.substring(credentials.indexOf(':') + 1)));
    for (Path file : fixtures.filesIn(fixtures.producerState())) {
      samples.add(FirstFrame.read(file));
    }
    return samples;
  }

  Map<String, byte[]> byFormat() {
    return byFormat;
  }

  /** The phases of the stored windows. */
  Set<String> phases() {
    return phases;
  }

  int variety() {
    return byFormat.size() + phases.size();
  }

  void add(Snapshot snapshot, Fixtures fixtures, Path scratch) throws Exception {
    snapshot.storedValues().forEach(this::add);
    Diary.unsealed(snapshot.messages(), fixtures).forEach(this::add);
    snapshot.messages().stream()
        .map(message -> message.value())
        .filter(Objects::nonNull)
        .forEach(this::add);
    snapshot.messages().stream()
        .filter(message -> message.topic().endsWith(".results"))
        .flatMap(
            message ->
                SEALED.matcher(new String(message.value(), StandardCharsets.UTF_8)).results())
        .forEach(match -> add(Base64.getDecoder().decode(match.group(1))));
    Path ledger = Files.write(scratch.resolve("sampled.db"), snapshot.ledger());
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + ledger);
        Statement sql = connection.createStatement()) {
      addRows(sql);
      addSealedStreams(sql, new FileKeyStore(fixtures.keyFile()));
    }
  }

  private void addRows(Statement sql) throws SQLException {
    List<String> tables = new ArrayList<>();
    try (ResultSet names =
        sql.executeQuery("SELECT name FROM sqlite_schema WHERE type = 'table'")) {
      while (names.next()) {
        tables.add(names.getString(1));
      }
    }
    for (String table : tables) {
      try (ResultSet rows = sql.executeQuery("SELECT * FROM " + table)) {
        while (rows.next()) {
          for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
            if (rows.getObject(column) instanceof byte[] blob) {
              add(blob);
            }
          }
        }
      }
    }
  }

  private void addSealedStreams(Statement sql, PartyKeyStore keys) throws SQLException {
    try (ResultSet rows =
        sql.executeQuery(
            "SELECT key_id, wrapped_seed, stream.name, sealed_state FROM stream JOIN owner ON"
                + " owner.name = stream.owner")) {
      while (rows.next()) {
        Secret seed = Secret.of(keys.unwrap(rows.getString(1), rows.getBytes(2)).orElseThrow());
        add(AtRestCipher.open(seed, rows.getString(3), rows.getBytes(4)).orElseThrow());
      }
    }
  }

  private void add(byte[] bytes) {
    if (seen.add(Bytes.of(bytes))) {
      for (Declared declared : Declared.ALL) {
        declared
            .tryRead(bytes)
            .ifPresent(
                value -> {
                  byFormat.putIfAbsent(declared.name(), bytes);
                  lookInside(value);
                });
      }
    }
  }

  private void lookInside(Object value) {
    if (value instanceof Bytes bytes) {
      add(bytes.toArray());
    } else if (value instanceof List<?> list) {
      list.forEach(this::lookInside);
    } else if (value instanceof Enum<?> symbol
        && symbol.getDeclaringClass().getName().equals(FormatsTest.PHASE)) {
      phases.add(symbol.name());
    } else if (value instanceof Record) {
      for (RecordComponent component : value.getClass().getRecordComponents()) {
        lookInside(valueOf(component, value));
      }
    }
  }

  private static Object valueOf(RecordComponent component, Object record) {
    try {
      var accessor = component.getAccessor();
      accessor.setAccessible(true);
      return accessor.invoke(record);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
