package io.zeph.crypto.internal.identity;

import static io.zeph.crypto.internal.identity.PublicKeys.KEY_LENGTH;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.engine.Engine;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A party's private keys, both derived from one 32-byte seed whenever they are used, since a host
 * holds very many and uses few. Thread-safe.
 */
public final class PrivateKeys {
  private final Engine engine;
  private final Secret seed;

  // Computed on first use. A race only computes them twice.
  private @Nullable PublicKeys publicKeys;

  private PrivateKeys(Engine engine, Secret seed) {
    this.engine = engine;
    this.seed = seed;
  }

  public static PrivateKeys generate(SecureRandom random) {
    return generate(Engine.current(), random);
  }

  public static PrivateKeys generate(Engine engine, SecureRandom random) {
    return fromSeed(engine, Secret.random(KEY_LENGTH, random));
  }

  public static PrivateKeys fromSeed(Secret seed) {
    return fromSeed(Engine.current(), seed);
  }

  public static PrivateKeys fromSeed(Engine engine, Secret seed) {
    if (seed.length() != KEY_LENGTH) {
      throw new IllegalArgumentException("a seed has 32 bytes, not " + seed.length());
    }
    return new PrivateKeys(engine, seed);
  }

  public Secret seed() {
    return seed;
  }

  public PublicKeys publicKeys() {
    PublicKeys known = publicKeys;
    if (known == null) {
      Backend curves = engine.backend();
      known =
          new PublicKeys(
              Bytes.wrap(curves.signingKey(signing())),
              Bytes.wrap(curves.agreementKey(agreement())));
      publicKeys = known;
    }
    return known;
  }

  /** The engine on which these keys sign and agree. */
  public Engine engine() {
    return engine;
  }

  public Bytes sign(String label, Bytes message) {
    return Bytes.wrap(engine.backend().sign(signing(), Hashes.frame(label, message.toArray())));
  }

  /** Empty unless this was sealed to these keys, under this label and context. */
  public Optional<byte[]> open(String label, Bytes context, Bytes sealed) {
    return Hpke.open(
        engine.backend(),
        agreement(),
        publicKeys().agreement().toArray(),
        Hashes.frame(label, context.toArray()),
        new byte[0],
        sealed.toArray());
  }

  /**
   * The raw X25519 secret. Derive keys from it with {@link Kdf}, bound to both parties.
   *
   * @throws WeakKeyException if it is all zero
   */
  public Secret agree(PublicKeys peer) {
    return agreeAll(List.of(peer)).get(0);
  }

  /** As {@link #agree}, for many peers in one batch. */
  public List<Secret> agreeAll(List<PublicKeys> peers) {
    List<Optional<Secret>> outcomes = tryAgreeAll(peers);
    List<Secret> secrets = new ArrayList<>(peers.size());
    for (PublicKeys peer : peers) {
      secrets.add(outcomes.get(secrets.size()).orElseThrow(() -> new WeakKeyException(peer)));
    }
    return secrets;
  }

  /** As {@link #agreeAll}, but a weak peer gets an empty entry and does not stop the others. */
  public List<Optional<Secret>> tryAgreeAll(List<PublicKeys> peers) {
    ByteBuffer joined = ByteBuffer.allocate(peers.size() * KEY_LENGTH);
    peers.forEach(peer -> joined.put(peer.agreement().asBuffer()));
    byte[] privateKey = agreement();
    byte[] shared = engine.backend().agree(privateKey, joined.array());
    List<Optional<Secret>> secrets = new ArrayList<>(peers.size());
    for (int offset = 0; offset < shared.length; offset += KEY_LENGTH) {
      secrets.add(
          Arrays.areAllZeroes(shared, offset, KEY_LENGTH)
              ? Optional.empty()
              : Optional.of(Secret.of(Arrays.copyOfRange(shared, offset, offset + KEY_LENGTH))));
    }
    Arrays.clear(privateKey);
    Arrays.clear(shared);
    return secrets;
  }

  /** A PKCS#10 request for a certificate with this role and name, which any CA can answer. */
  public String certificateRequestPem(Role role, String name) {
    return Pem.encode(
        Pem.REQUEST, new Subject(role, name, publicKeys()).request(X509.signer(engine, signing())));
  }

  @Override
  public String toString() {
    return "PrivateKeys[" + publicKeys().id() + "]";
  }

  private byte[] signing() {
    return Kdf.derive(seed, "zeph/v1/ed25519", KEY_LENGTH).expose();
  }

  private byte[] agreement() {
    return Kdf.derive(seed, "zeph/v1/x25519", KEY_LENGTH).expose();
  }
}
