package io.zeph.crypto.internal.identity;

import io.zeph.crypto.internal.Bytes;
import java.math.BigInteger;
import java.time.Instant;

/** What an X.509 certificate says, with the certificate itself in DER. */
public record Identity(
    Role role,
    String name,
    PublicKeys keys,
    Bytes certificate,
    BigInteger serial,
    Instant notBefore,
    Instant notAfter) {}
