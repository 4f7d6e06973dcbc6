package io.zeph.party.internal.keys;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.shared.ZephException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Wraps each key under a key of its own in Vault's transit engine. Vault cannot tell a destroyed
 * key from one that it never had, so each destruction leaves a mark in the key-value engine.
 *
 * <p>Each key takes a request of its own. So it remembers what it has unwrapped, and a standby or a
 * party that reloads its state need not ask again. Thread-safe.
 */
public final class VaultKeyStore implements PartyKeyStore {
  private static final byte[] CIPHERTEXT_PREFIX = "vault:v".getBytes(US_ASCII);
  private static final int CONCURRENT_REQUESTS = 16;

  private record Unwrapped(Bytes wrapped, Secret key) {}

  private final VaultSettings settings;
  private final VaultClient vault;
  private final VaultWitness witness;
  private final Map<String, Unwrapped> known = new ConcurrentHashMap<>();

  public VaultKeyStore(VaultSettings settings) {
    this.settings = settings;
    vault = new VaultClient(settings);
    witness = new VaultWitness(vault, kv("witness/"));
  }

  static boolean hasWrapped(byte[] wrapped) {
    int length = CIPHERTEXT_PREFIX.length;
    return wrapped.length > length
        && Arrays.equals(wrapped, 0, length, CIPHERTEXT_PREFIX, 0, length);
  }

  /** The first use of a name makes its key. */
  @Override
  public byte[] wrap(String keyId, byte[] key) {
    Map<String, String> request = Map.of("plaintext", Base64.getEncoder().encodeToString(key));
    byte[] wrapped =
        vault
            .require(vault.call("POST", transit("encrypt", keyId), request))
            .data()
            .path("ciphertext")
            .asText()
            .getBytes(US_ASCII);
    if (!hasWrapped(wrapped)) {
      throw vault.unavailable("has no transit engine at " + settings.transitMount(), null);
    }
    known.put(keyId, new Unwrapped(Bytes.of(wrapped), Secret.of(key)));
    return wrapped;
  }

  @Override
  public Map<String, byte[]> wrapAll(Map<String, Secret> keys) {
    Map<String, byte[]> wrapped = new ConcurrentHashMap<>();
    concurrently(
        keys.entrySet(),
        key -> wrapped.put(key.getKey(), wrap(key.getKey(), key.getValue().expose())));
    return wrapped;
  }

  @Override
  public Optional<byte[]> unwrap(String keyId, byte[] wrapped) {
    Optional<Secret> remembered = remembered(keyId, wrapped);
    if (remembered.isPresent()) {
      return Optional.of(remembered.get().expose());
    }
    VaultClient.Reply reply =
        hasWrapped(wrapped)
            ? vault.call(
                "POST",
                transit("decrypt", keyId),
                Map.of("ciphertext", new String(wrapped, US_ASCII)))
            : null;
    if (reply != null && reply.status() != 400) {
      byte[] key =
          Base64.getDecoder().decode(vault.require(reply).data().path("plaintext").asText());
      known.put(keyId, new Unwrapped(Bytes.of(wrapped), Secret.of(key)));
      return Optional.of(key);
    }
    if (isDestroyed(keyId)) {
      return Optional.empty();
    }
    throw new ZephException(
        settings
            + " does not open this ledger: "
            + (reply == null
                ? "another key store has wrapped its keys, and must be set as the former one"
                : reply.errors()));
  }

  @Override
  public void prefetch(Supplier<Map<String, byte[]>> all) {
    Map<String, byte[]> wrapped = all.get();
    known.keySet().retainAll(wrapped.keySet());
    concurrently(
        wrapped.entrySet().stream()
            .filter(key -> hasWrapped(key.getValue()))
            .filter(key -> remembered(key.getKey(), key.getValue()).isEmpty())
            .toList(),
        key -> {
          Optional<byte[]> unused = unwrap(key.getKey(), key.getValue());
        });
  }

  @Override
  public void forget() {
    known.clear();
  }

  /** The mark comes first: a key that is gone without one would keep every backup from opening. */
  @Override
  public void destroy(String keyId) {
    known.remove(keyId);
    if (!isDestroyed(keyId)) {
      vault.require(
          vault.call(
              "POST",
              kv("destroyed/" + keyId),
              Map.of("options", Map.of("cas", 0), "data", Map.of("destroyed", true))));
    }
    String key = transit("keys", keyId);
    if (!vault.call("GET", key, Map.of()).isAbsent()) {
      vault.require(vault.call("POST", key + "/config", Map.of("deletion_allowed", true)));
      vault.require(vault.call("DELETE", key, Map.of()));
    }
  }

  @Override
  public Optional<Witness> witness() {
    return Optional.of(witness);
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public void check() {
    vault.check();
  }

  private Optional<Secret> remembered(String keyId, byte[] wrapped) {
    return Optional.ofNullable(known.get(keyId))
        .filter(entry -> entry.wrapped().equals(Bytes.wrap(wrapped)))
        .map(Unwrapped::key);
  }

  boolean isDestroyed(String keyId) {
    VaultClient.Reply mark = vault.call("GET", kv("destroyed/" + keyId), Map.of());
    return !mark.isAbsent() && vault.require(mark).isSuccess();
  }

  private String transit(String operation, String keyId) {
    return "%s/%s/%s-%s".formatted(settings.transitMount(), operation, settings.prefix(), keyId);
  }

  private String kv(String path) {
    return settings.kvMount() + "/data/" + settings.prefix() + "/" + path;
  }

  /** Stops at the first failure, and throws it. */
  private static <T> void concurrently(Collection<T> items, Consumer<T> request) {
    Queue<T> left = new ConcurrentLinkedQueue<>(items);
    Runnable work =
        () -> {
          try {
            for (T item = left.poll(); item != null; item = left.poll()) {
              request.accept(item);
            }
          } finally {
            left.clear();
          }
        };
    List<CompletableFuture<Void>> workers = new ArrayList<>();
    for (int i = 0; i < Math.min(CONCURRENT_REQUESTS, items.size()); i++) {
      workers.add(CompletableFuture.runAsync(work, task -> new Thread(task, "zeph-vault").start()));
    }
    try {
      CompletableFuture.allOf(workers.toArray(CompletableFuture[]::new)).get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException failure ? failure : new CompletionException(e);
    } catch (InterruptedException e) {
      left.clear();
      Thread.currentThread().interrupt();
      throw new ZephException("interrupted while waiting for Vault", e);
    }
  }
}
