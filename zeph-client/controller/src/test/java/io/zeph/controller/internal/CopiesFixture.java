package io.zeph.controller.internal;

import io.zeph.party.internal.journal.MemoryJournal;
import io.zeph.party.internal.keys.FileKeyStore;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.runtime.PartyRuntime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** The base of tests that copy, roll back and restore a ledger. */
abstract class CopiesFixture extends HostFixture {
  /** Where a ledger's witness is. */
  enum Keys {
    /** The default, which a copy of the folder takes along. */
    IN_THE_FOLDER,
    APART,
    /** A key store that only wraps, unwraps and destroys. */
    WITHOUT_WITNESS
  }

  final MemoryJournal journal = new MemoryJournal();
  private Keys keys = Keys.APART;
  private int folders;

  void startWith(Keys where) {
    keys = where;
    zeph.journal = journal;
    Path directory = newFolder();
    zeph.startAnew(directory, keyStoreFor(directory));
  }

  PartyKeyStore keyStoreFor(Path directory) {
    PartyKeyStore file =
        new FileKeyStore((keys == Keys.IN_THE_FOLDER ? directory : folder).resolve("ledger.key"));
    return keys == Keys.WITHOUT_WITNESS ? withWitness(file, Optional.empty()) : file;
  }

  static PartyKeyStore withWitness(PartyKeyStore store, Optional<PartyKeyStore.Witness> witness) {
    return new PartyKeyStore() {
      @Override
      public byte[] wrap(String keyId, byte[] key) {
        return store.wrap(keyId, key);
      }

      @Override
      public Optional<byte[]> unwrap(String keyId, byte[] wrapped) {
        return store.unwrap(keyId, wrapped);
      }

      @Override
      public void destroy(String keyId) {
        store.destroy(keyId);
      }

      @Override
      public Optional<Witness> witness() {
        return witness;
      }
    };
  }

  /** Stops the host, copies its folder, and starts it again. */
  Path copyFolder() {
    zeph.close();
    Path copy = newFolder();
    try (Stream<Path> files = Files.list(zeph.directory)) {
      Files.createDirectory(copy);
      for (Path file : files.toList()) {
        Files.copy(file, copy.resolve(file.getFileName()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    TestLedgers.snapshot(zeph.directory, copy);
    zeph.open();
    return copy;
  }

  void switchTo(Path directory) {
    zeph.directory = directory;
    zeph.keyStore = keyStoreFor(directory);
    zeph.restart();
  }

  Path backUp() {
    zeph.send();
    Path file = newFolder();
    zeph.host.backUp(file);
    return file;
  }

  void restore(Path backup) {
    Path directory = newFolder();
    TestLedgers.restore(backup, directory);
    switchTo(directory);
  }

  /** Why the host is suspended, or nothing. */
  String suspension() {
    return zeph.host.suspension().map(PartyRuntime.Suspension::cause).orElse("");
  }

  private Path newFolder() {
    return folder.resolve("ledger-" + folders++);
  }
}
