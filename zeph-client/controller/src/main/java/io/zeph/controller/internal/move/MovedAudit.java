package io.zeph.controller.internal.move;

import io.zeph.controller.internal.audit.AuditChain;
import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/** An owner's audit trail, compressed, since it only grows and must not keep its owner in place. */
record MovedAudit(Bytes deflated) {
  private static final int MAX_BYTES = 128 << 20;

  static MovedAudit of(List<String> entries) {
    byte[] text = String.join("\n", entries).getBytes(StandardCharsets.UTF_8);
    if (text.length > MAX_BYTES) {
      throw new InvalidInputException("the owner has too much to fit one file");
    }
    ByteArrayOutputStream deflated = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(deflated)) {
      out.write(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new MovedAudit(Bytes.wrap(deflated.toByteArray()));
  }

  /** Refuses a broken chain, which this ledger would otherwise sign from now on. */
  List<String> entries() {
    try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(deflated.toArray()))) {
      byte[] text = in.readNBytes(MAX_BYTES + 1);
      if (text.length > MAX_BYTES) {
        throw new InvalidInputException("it is larger than 128 MiB");
      }
      List<String> entries =
          new String(text, StandardCharsets.UTF_8).lines().map(String::strip).toList();
      AuditChain.of(entries);
      return entries;
    } catch (IOException | InvalidInputException e) {
      throw new InvalidInputException("the file's audit trail is damaged: " + e.getMessage());
    }
  }
}
