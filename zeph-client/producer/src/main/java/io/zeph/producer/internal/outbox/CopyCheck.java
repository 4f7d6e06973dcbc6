package io.zeph.producer.internal.outbox;

import io.zeph.producer.internal.chain.ChainState;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Notices that a state directory is a copy, whose two-server devices may have reported rounds that
 * it does not know of, and whose sensors may have used further counters. The file {@code origin}
 * names an empty marker file, and holds that file's identity. The marker is replaced before a
 * report or a batch leaves, so that an older backup shows also when it is restored in place.
 */
final class CopyCheck {
  private static final String FILE = "origin";
  private static final String MARKER = "marker-";

  /**
   * What the file holds.
   *
   * @param copiedKeys the key ids of the two-server devices and sensors that were in the directory
   *     when it was copied
   */
  record Origin(String marker, FileIdentity identity, List<Long> copiedKeys) {}

  private static final Format<Origin> FORMAT = Format.of(FormatId.PRODUCER_ORIGIN, Origin.class);

  private final StateDirectory directory;
  private final Set<Long> copiedKeys = new HashSet<>();

  /** A directory without an origin is new, or was written by 0.1.0. */
  CopyCheck(StateDirectory directory, Stream<ChainState> states) throws IOException {
    this.directory = directory;
    byte[] content =
        directory.read(
            FILE,
            "give its two-server devices new credentials and its sensors new keys, and delete that"
                + " file");
    if (content != null) {
      Origin origin = FORMAT.decode(content);
      copiedKeys.addAll(origin.copiedKeys());
      Path marker = directory.path().resolve(MARKER + origin.marker());
      if (!Files.exists(marker) || !FileIdentity.of(marker).isSameFileAs(origin.identity())) {
        states.forEach(this::markCopied);
      }
    }
    renew();
  }

  private void markCopied(ChainState state) {
    if (state.reports() != null) {
      copiedKeys.add(state.keyId());
    }
    if (state.sensor() != null) {
      copiedKeys.add(state.sensor().sensor());
    }
  }

  boolean wasCopied(long keyId) {
    return copiedKeys.contains(keyId);
  }

  /** A crash at any step leaves an origin whose marker is there. */
  void renew() throws IOException {
    String name = UUID.randomUUID().toString();
    Path marker = directory.path().resolve(MARKER + name);
    Origin origin = new Origin(name, FileIdentity.create(marker), List.copyOf(copiedKeys));
    try (FileOutputStream out = new FileOutputStream(marker.toFile(), true)) {
      out.getChannel().force(true);
    }
    directory.syncNames();
    directory.replace(FILE, List.of(Frames.wrap(FORMAT.encode(origin))));
    try (DirectoryStream<Path> markers = Files.newDirectoryStream(directory.path(), MARKER + "*")) {
      for (Path old : markers) {
        if (!old.equals(marker)) {
          Files.delete(old);
        }
      }
    }
  }
}
