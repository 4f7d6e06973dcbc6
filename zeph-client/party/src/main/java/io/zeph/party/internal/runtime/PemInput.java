package io.zeph.party.internal.runtime;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.shared.InvalidInputException;
import java.util.List;
import java.util.function.Supplier;

/** Reads PEM text that an operator gave, and reports its faults as bad input. */
public final class PemInput {
  private PemInput() {}

  public static Bytes certificate(String what, String pem) {
    return reading(what, () -> Pem.decodeCertificate(pem));
  }

  public static List<Bytes> revocationLists(String pem) {
    return reading("a revocation list", () -> Pem.decodeCrls(pem));
  }

  public static <T> T reading(String what, Supplier<T> step) {
    try {
      return step.get();
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("cannot use " + what + ": " + e.getMessage());
    }
  }
}
