package io.zeph.crypto.internal.identity;

import static io.zeph.crypto.internal.identity.PublicKeys.KEY_LENGTH;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Engine;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.params.X25519PrivateKeyParameters;
import org.bouncycastle.crypto.params.X25519PublicKeyParameters;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.bouncycastle.util.Arrays;

/** A party's private keys, both derived from one 32-byte seed. Thread-safe. */
public final class PrivateKeys {
  private final Engine engine;
  private final Secret seed;
  private final Ed25519PrivateKeyParameters signing;
  private final X25519PrivateKeyParameters agreement;
  private final PublicKeys publicKeys;

  private PrivateKeys(Engine engine, Secret seed) {
    this.engine = engine;
    this.seed = seed;
    this.signing =
        new Ed25519PrivateKeyParameters(Kdf.derive(seed, "zeph/v1/ed25519", KEY_LENGTH).expose());
    this.agreement =
        new X25519PrivateKeyParameters(Kdf.derive(seed, "zeph/v1/x25519", KEY_LENGTH).expose());
    this.publicKeys =
        new PublicKeys(
            Bytes.of(signing.generatePublicKey().getEncoded()),
            Bytes.of(agreement.generatePublicKey().getEncoded()));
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
    return publicKeys;
  }

  /** The engine on which these keys agree. */
  public Engine engine() {
    return engine;
  }

  public Bytes sign(String label, Bytes message) {
    byte[] framed = Hashes.frame(label, message.toArray());
    byte[] signature = new byte[Ed25519.SIGNATURE_SIZE];
    signing.sign(Ed25519.Algorithm.Ed25519, null, framed, 0, framed.length, signature, 0);
    return Bytes.of(signature);
  }

  /** Empty unless this was sealed to these keys, under this label and context. */
  public Optional<byte[]> open(String label, Bytes context, Bytes sealed) {
    AsymmetricCipherKeyPair pair =
        new AsymmetricCipherKeyPair(
            new X25519PublicKeyParameters(publicKeys.agreement().toArray()), agreement);
    return Hpke.open(pair, Hashes.frame(label, context.toArray()), new byte[0], sealed.toArray());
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
    byte[] privateKey = agreement.getEncoded();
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
    return Pem.encode(Pem.REQUEST, new Subject(role, name, publicKeys).request(signing));
  }

  @Override
  public String toString() {
    return "PrivateKeys[" + publicKeys.id() + "]";
  }
}
