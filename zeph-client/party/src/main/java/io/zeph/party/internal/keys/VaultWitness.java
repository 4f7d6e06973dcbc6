package io.zeph.party.internal.keys;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.crypto.internal.Bytes;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A witness in Vault's key-value engine, whose check-and-set compares version numbers. */
final class VaultWitness implements PartyKeyStore.Witness {
  private record Versioned(long version, @Nullable Bytes value) {
    boolean holds(byte @Nullable [] expected) {
      return Arrays.equals(value == null ? null : value.toArray(), expected);
    }
  }

  private final VaultClient vault;
  private final String folder;

  /** What was last seen of each ledger, which saves a commit one of two round trips. */
  private final Map<String, Versioned> seen = new ConcurrentHashMap<>();

  VaultWitness(VaultClient vault, String folder) {
    this.vault = vault;
    this.folder = folder;
  }

  @Override
  public Optional<byte[]> read(String ledgerId) {
    return Optional.ofNullable(fetch(ledgerId).value()).map(Bytes::toArray);
  }

  @Override
  public boolean compareAndSet(String ledgerId, byte @Nullable [] expected, byte[] next) {
    Versioned last = seen.get(ledgerId);
    if (last != null && last.holds(expected) && replace(ledgerId, last, next)) {
      return true;
    }
    Versioned current = fetch(ledgerId);
    return current.holds(expected) && replace(ledgerId, current, next);
  }

  private boolean replace(String ledgerId, Versioned old, byte[] next) {
    VaultClient.Reply reply =
        vault.call(
            "POST",
            folder + ledgerId,
            Map.of(
                "options", Map.of("cas", old.version()),
                "data", Map.of("value", Base64.getEncoder().encodeToString(next))));
    if (reply.errors().contains("check-and-set parameter did not match")) {
      return false;
    }
    JsonNode version = vault.require(reply).data().path("version");
    if (!version.isNumber()) {
      // Version 1 takes the write, and compares nothing.
      throw vault.unavailable("needs version 2 of the key-value engine for the witness", null);
    }
    seen.put(ledgerId, new Versioned(version.asLong(), Bytes.of(next)));
    return true;
  }

  private Versioned fetch(String ledgerId) {
    VaultClient.Reply reply = vault.call("GET", folder + ledgerId, Map.of());
    if (!reply.isAbsent()) {
      vault.require(reply);
    }
    // A deleted secret still has its version.
    JsonNode value = reply.data().path("data").path("value");
    Versioned found =
        new Versioned(
            reply.data().path("metadata").path("version").asLong(),
            value.isTextual() ? Bytes.wrap(Base64.getDecoder().decode(value.asText())) : null);
    seen.put(ledgerId, found);
    return found;
  }
}
