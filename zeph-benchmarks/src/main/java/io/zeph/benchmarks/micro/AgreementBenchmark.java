package io.zeph.benchmarks.micro;

import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import java.math.BigInteger;
import java.security.SecureRandom;
import org.bouncycastle.crypto.agreement.ECDHBasicAgreement;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.crypto.generators.ECKeyPairGenerator;
import org.bouncycastle.crypto.params.ECDomainParameters;
import org.bouncycastle.crypto.params.ECKeyGenerationParameters;
import org.bouncycastle.crypto.params.ECPublicKeyParameters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** One key agreement, from a peer's encoded key to the raw secret. */
@State(Scope.Thread)
public class AgreementBenchmark {
  private final SecureRandom random = new SecureRandom();
  private final PrivateKeys self = PrivateKeys.generate(random);
  private final PublicKeys peer = PrivateKeys.generate(random).publicKeys();

  private final ECDomainParameters curve =
      new ECDomainParameters(CustomNamedCurves.getByName("secp256r1"));
  private final ECDHBasicAgreement ecdh = new ECDHBasicAgreement();
  private final byte[] p256Peer;

  public AgreementBenchmark() {
    ECKeyPairGenerator generator = new ECKeyPairGenerator();
    generator.init(new ECKeyGenerationParameters(curve, random));
    ecdh.init(generator.generateKeyPair().getPrivate());
    p256Peer =
        ((ECPublicKeyParameters) generator.generateKeyPair().getPublic()).getQ().getEncoded(false);
  }

  @Benchmark
  public Secret x25519() {
    return self.agree(peer);
  }

  /** Decodes the point each time, or Bouncy Castle would reuse the tables that it built for it. */
  @Benchmark
  public BigInteger p256() {
    return ecdh.calculateAgreement(
        new ECPublicKeyParameters(curve.getCurve().decodePoint(p256Peer), curve));
  }
}
