package io.zeph.shared.internal.revocation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.Expiry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;

/** When the certificates and lists that every party is configured with run out. */
public final class TrustExpiries {
  private TrustExpiries() {}

  /** Takes certificates in DER. Of a trustee that is listed with its renewal, the later counts. */
  public static List<Expiry> of(Trust trust, Bytes service, List<Bytes> trustees) {
    List<Expiry> all = new ArrayList<>();
    all.add(new Expiry("issuer_certificate", "", trust.issuerExpiry()));
    trust.revocationsExpiry().ifPresent(at -> all.add(new Expiry("revocation_list", "", at)));
    Identity own = Trust.parseUnverified(service);
    all.add(new Expiry("service_certificate", own.name(), own.notAfter()));
    Map<String, Instant> byName = new TreeMap<>();
    trustees.stream()
        .map(Trust::parseUnverified)
        .forEach(
            trustee ->
                byName.merge(
                    trustee.name(),
                    trustee.notAfter(),
                    BinaryOperator.maxBy(Comparator.<Instant>naturalOrder())));
    byName.forEach((name, at) -> all.add(new Expiry("trustee_certificate", name, at)));
    return all;
  }
}
