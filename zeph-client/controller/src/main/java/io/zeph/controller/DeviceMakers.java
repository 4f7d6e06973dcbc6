package io.zeph.controller;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.runtime.PemInput;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The makers whose device certificates count beside the issuer's. Immutable. */
public final class DeviceMakers {
  /** Only the issuer certifies devices. */
  public static final DeviceMakers NONE = new DeviceMakers(List.of());

  final List<Trust> pinned;

  private DeviceMakers(List<Trust> pinned) {
    this.pinned = pinned;
  }

  /**
   * Pins makers.
   *
   * @param pem their CA certificates, and any of their revocation lists
   * @throws InvalidInputException if one is no CA certificate, or a list is none of theirs
   */
  public static DeviceMakers of(String pem) {
    return PemInput.reading(
        "the makers' certificates",
        () -> {
          List<Trust> makers =
              new ArrayList<>(Pem.decodeCertificates(pem).stream().map(Trust::of).toList());
          if (pem.contains("BEGIN X509 CRL")) {
            Pem.decodeCrls(pem).forEach(list -> addList(makers, list));
          }
          return new DeviceMakers(List.copyOf(makers));
        });
  }

  private static void addList(List<Trust> makers, Bytes list) {
    Set<String> faults = new LinkedHashSet<>();
    boolean used = false;
    for (int i = 0; i < makers.size(); i++) {
      try {
        makers.set(i, makers.get(i).with(makers.get(i).read(list)));
        used = true;
      } catch (IllegalArgumentException e) {
        faults.add(String.valueOf(e.getMessage()));
      }
    }
    if (!used) {
      throw new IllegalArgumentException(String.join("; ", faults));
    }
  }
}
