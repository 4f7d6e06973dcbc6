package io.zeph.crypto.internal.identity;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import java.math.BigInteger;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import org.bouncycastle.asn1.ASN1Enumerated;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.IssuingDistributionPoint;
import org.bouncycastle.asn1.x509.TBSCertList;
import org.jspecify.annotations.Nullable;

/**
 * A complete CRL that the pinned issuer signed. One that covers less would vouch, until its next
 * update, for certificates that it says nothing about (RFC 5280, 5.2 and 5.3). Immutable.
 */
public final class RevocationList {
  /** About 700,000 serial numbers. */
  public static final int MAX_BYTES = 24 << 20;

  private static final String WHAT = "the revocation list";

  private final Bytes id;
  private final Bytes der;
  private final Set<BigInteger> serials = new HashSet<>();
  private final Instant thisUpdate;
  private final Instant nextUpdate;

  private RevocationList(Bytes der, byte[] signed, TBSCertList list) {
    this.id = Hashes.sha256("zeph/v1/revocation-list", signed);
    this.der = der;
    this.thisUpdate = list.getThisUpdate().getDate().toInstant();
    this.nextUpdate =
        list.getNextUpdate() == null ? Instant.MAX : list.getNextUpdate().getDate().toInstant();
    for (TBSCertList.CRLEntry entry : list.getRevokedCertificates()) {
      serials.add(entry.getUserCertificate().getValue());
    }
  }

  static RevocationList read(Bytes der, PinnedIssuer issuer) {
    if (der.length() > MAX_BYTES) {
      throw new IllegalArgumentException(WHAT + " is larger than 24 MiB");
    }
    // Anybody can send one, so its content is parsed only behind a good signature.
    Signed signed = X509.parsing(WHAT, () -> Signed.split(der));
    TBSCertList list =
        issuer.signed(signed)
            ? X509.parsing(WHAT, () -> TBSCertList.getInstance(signed.content()))
            : null;
    if (list == null
        || !issuer.hasName(list.getIssuer())
        || !list.getSignature().equals(signed.algorithm())) {
      throw new IllegalArgumentException(
          WHAT + " is not signed by the pinned issuer with an accepted algorithm");
    }
    if (!issuer.maySignLists()) {
      throw new IllegalArgumentException(WHAT + " needs an issuer with the key usage cRLSign");
    }
    String fault = X509.parsing(WHAT, () -> faultOf(list));
    if (!fault.isEmpty()) {
      throw new IllegalArgumentException(WHAT + " " + fault + "; use the issuer's complete list");
    }
    return X509.parsing(WHAT, () -> new RevocationList(der, signed.content(), list));
  }

  /** The hash of what was signed, since anybody can turn one ECDSA signature into another. */
  public Bytes id() {
    return id;
  }

  public Bytes der() {
    return der;
  }

  Set<BigInteger> serials() {
    return serials;
  }

  Instant thisUpdate() {
    return thisUpdate;
  }

  Instant nextUpdate() {
    return nextUpdate;
  }

  /** Empty for a list that can be used. */
  private static String faultOf(TBSCertList list) {
    Extensions extensions = list.getExtensions();
    if (Extensions.getExtension(extensions, Extension.deltaCRLIndicator) != null) {
      return "is a delta list";
    }
    IssuingDistributionPoint scope =
        IssuingDistributionPoint.getInstance(
            Extensions.getExtensionParsedValue(extensions, Extension.issuingDistributionPoint));
    if (scope != null && scope.isIndirectCRL()) {
      return "is an indirect list";
    }
    // A list may be limited to user certificates, since every party's certificate is one.
    if (scope != null
        && (scope.onlyContainsCACerts()
            || scope.onlyContainsAttributeCerts()
            || scope.getOnlySomeReasons() != null
            || scope.getDistributionPoint() != null)) {
      return "covers only some certificates or reasons";
    }
    if (hasOtherCritical(extensions, Extension.issuingDistributionPoint)) {
      return "has an unknown critical extension";
    }
    for (TBSCertList.CRLEntry entry : list.getRevokedCertificates()) {
      String fault = faultOfEntry(entry.getExtensions());
      if (!fault.isEmpty()) {
        return fault;
      }
    }
    return "";
  }

  private static String faultOfEntry(@Nullable Extensions extensions) {
    if (Extensions.getExtension(extensions, Extension.certificateIssuer) != null) {
      return "is an indirect list";
    }
    ASN1Enumerated reason =
        ASN1Enumerated.getInstance(
            Extensions.getExtensionParsedValue(extensions, Extension.reasonCode));
    if (reason != null && reason.hasValue(CRLReason.removeFromCRL)) {
      return "takes a revocation back, as only a delta list may";
    }
    return hasOtherCritical(extensions, Extension.reasonCode)
        ? "has an entry with an unknown critical extension"
        : "";
  }

  private static boolean hasOtherCritical(
      @Nullable Extensions extensions, ASN1ObjectIdentifier understood) {
    return extensions != null
        && !Set.of(understood).containsAll(Set.of(extensions.getCriticalExtensionOIDs()));
  }
}
