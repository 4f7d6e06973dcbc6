package io.zeph.tests.world;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import java.security.SecureRandom;
import java.time.Instant;

/** A deployment's issuer, and the identity that it gave the service. */
public record Authority(Issuer issuer, PrivateKeys serviceKeys, Bytes serviceCertificate) {
  static final Instant END_OF_VALIDITY = Instant.parse("2200-01-01T00:00:00Z");

  static Authority generate(SecureRandom random) {
    Issuer issuer = Issuer.create("issuer", Instant.EPOCH, END_OF_VALIDITY, random);
    PrivateKeys keys = PrivateKeys.generate(random);
    return new Authority(
        issuer,
        keys,
        issuer.issue(Role.SERVICE, "service", keys.publicKeys(), Instant.EPOCH, END_OF_VALIDITY));
  }
}
