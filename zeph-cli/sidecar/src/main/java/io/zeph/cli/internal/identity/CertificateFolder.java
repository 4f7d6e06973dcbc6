package io.zeph.cli.internal.identity;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.shared.ZephException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One of an issuer's folders of certificates, with an index, so that a look-up reads few of them.
 * The certificates are the record: the index is made anew whenever something else has changed the
 * folder. The caller holds the issuer's lock.
 */
final class CertificateFolder {

  /** The index has one file for each hash prefix of so many digits. */
  private static final int BUCKET_DIGITS = 3;

  private static final int HASH_BYTES = 8;

  private final Path place;
  private final Path index;
  private final Function<Identity, String> subject;

  /**
   * @param subject what certificates are looked up by
   */
  CertificateFolder(Path issuer, String name, Function<Identity, String> subject) {
    this.place = issuer.resolve(name);
    this.index = issuer.resolve("index").resolve(name);
    this.subject = subject;
  }

  List<Identity> all() {
    return files().stream().map(IssuerFolder::readCertificate).toList();
  }

  /** Those with the same subject as this one. */
  List<Identity> like(Identity party) {
    refreshIndex();
    String hash = hashOf(party);
    return entries(bucketOf(hash))
        .lines()
        .filter(line -> line.startsWith(hash))
        .map(line -> place.resolve(line.substring(hash.length() + 1)))
        .distinct()
        .filter(Files::exists)
        .map(IssuerFolder::readCertificate)
        .filter(other -> subject.apply(other).equals(subject.apply(party)))
        .toList();
  }

  void store(Identity party) {
    refreshIndex();
    Path file = place.resolve(party.serial().toString(16) + ".crt");
    String entry = entry(party, file);
    // The entry comes first, since one without its certificate does no harm.
    write(bucketOf(entry), entries(bucketOf(entry)) + entry);
    write(file, Pem.encodeCertificate(party.certificate()));
    write(stamp(), lastChange());
  }

  private void refreshIndex() {
    String change = lastChange();
    if (!entries(stamp()).equals(change)) {
      files().stream()
          .map(file -> entry(IssuerFolder.readCertificate(file), file))
          .collect(Collectors.groupingBy(this::bucketOf, Collectors.joining()))
          .forEach(CertificateFolder::write);
      write(stamp(), change);
    }
  }

  private String entry(Identity party, Path file) {
    return hashOf(party) + " " + file.getFileName() + "\n";
  }

  private String hashOf(Identity party) {
    return Hashes.sha256("zeph/v1/issuer-index", Bytes.utf8(subject.apply(party)).toArray())
        .prefix(HASH_BYTES)
        .hex();
  }

  private Path bucketOf(String hash) {
    return index.resolve(hash.substring(0, BUCKET_DIGITS));
  }

  /** Holds the folder's time of change when the index was last complete. */
  private Path stamp() {
    return index.resolve("stamp");
  }

  private String lastChange() {
    try {
      return Files.exists(place) ? Files.getLastModifiedTime(place).toString() : "";
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private List<Path> files() {
    if (!Files.exists(place)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(place)) {
      return files.filter(file -> file.toString().endsWith(".crt")).toList();
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private ZephException unreadable(IOException cause) {
    return new ZephException("cannot read " + place + ": " + SmallFiles.describe(cause), cause);
  }

  private static String entries(Path file) {
    return Files.exists(file) ? SmallFiles.read(file) : "";
  }

  private static void write(Path file, String text) {
    SmallFiles.replace(file, text, SmallFiles.Readers.EVERYONE);
  }
}
