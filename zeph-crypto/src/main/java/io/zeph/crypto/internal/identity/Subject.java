package io.zeph.crypto.internal.identity;

import io.zeph.crypto.internal.Bytes;
import java.util.Arrays;
import java.util.List;
import org.bouncycastle.asn1.ASN1String;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.pkcs.PKCS10CertificationRequest;
import org.bouncycastle.pkcs.PKCS10CertificationRequestBuilder;
import org.jspecify.annotations.Nullable;

/** A party's role, name and keys, and their place in certificates and requests. */
record Subject(Role role, String name, PublicKeys keys) {
  static final String ROLE_URN = "urn:zeph:role:";
  static final String AGREEMENT_URN = "urn:zeph:x25519:";

  /** Throws {@link IllegalArgumentException} if a part is missing, repeated or malformed. */
  static Subject read(X500Name name, SubjectPublicKeyInfo key, @Nullable Extensions extensions) {
    if (!key.getAlgorithm().equals(X509.ED25519)) {
      throw new IllegalArgumentException("the subject's key is not an Ed25519 key");
    }
    List<String> uris = X509.parsing("the list of alternative names", () -> uris(extensions));
    Role role = Role.withLabel(onlySuffix(uris, ROLE_URN));
    String agreement = onlySuffix(uris, AGREEMENT_URN);
    PublicKeys keys =
        X509.parsing(
            "a key of the subject",
            () ->
                new PublicKeys(
                    Bytes.of(key.getPublicKeyData().getOctets()), Bytes.fromHex(agreement)));
    List<String> names = X509.parsing("the subject's name", () -> commonNames(name));
    if (names.size() != 1 || names.get(0).isEmpty()) {
      throw new IllegalArgumentException("the subject needs exactly one common name");
    }
    return new Subject(role, names.get(0), keys);
  }

  /** Reads a PKCS#10 request, and checks that the key in it signed it. */
  static Subject ofRequest(Bytes der) {
    String what = "the certificate request";
    PKCS10CertificationRequest request =
        X509.parsing(what, () -> new PKCS10CertificationRequest(der.toArray()));
    Subject subject =
        read(
            request.getSubject(),
            request.getSubjectPublicKeyInfo(),
            X509.parsing(what, request::getRequestedExtensions));
    byte[] signed = X509.der(request.toASN1Structure().getCertificationRequestInfo()).toArray();
    if (!subject.keys.verifyUnframed(signed, X509.parsing(what, request::getSignature))) {
      throw new IllegalArgumentException(what + " is not signed by its own key");
    }
    return subject;
  }

  Bytes request(ContentSigner signer) {
    return X509.der(
        new PKCS10CertificationRequestBuilder(X509.commonName(name), keyInfo())
            .addAttribute(
                PKCSObjectIdentifiers.pkcs_9_at_extensionRequest,
                new Extensions(alternativeNames()))
            .build(signer)
            .toASN1Structure());
  }

  SubjectPublicKeyInfo keyInfo() {
    return X509.keyInfo(keys.signing().toArray());
  }

  Extension alternativeNames() {
    GeneralNames names =
        new GeneralNames(
            new GeneralName[] {
              new GeneralName(GeneralName.uniformResourceIdentifier, ROLE_URN + role.label()),
              new GeneralName(
                  GeneralName.uniformResourceIdentifier, AGREEMENT_URN + keys.agreement().hex())
            });
    return new Extension(Extension.subjectAlternativeName, false, X509.der(names).toArray());
  }

  private static List<String> uris(@Nullable Extensions extensions) {
    GeneralNames names = GeneralNames.fromExtensions(extensions, Extension.subjectAlternativeName);
    if (names == null) {
      return List.of();
    }
    return Arrays.stream(names.getNames())
        .filter(name -> name.getTagNo() == GeneralName.uniformResourceIdentifier)
        .map(name -> ((ASN1String) name.getName()).getString())
        .toList();
  }

  private static List<String> commonNames(X500Name name) {
    return Arrays.stream(name.getRDNs())
        .flatMap(rdn -> Arrays.stream(rdn.getTypesAndValues()))
        .filter(attribute -> attribute.getType().equals(BCStyle.CN))
        .map(attribute -> ((ASN1String) attribute.getValue()).getString())
        .toList();
  }

  private static String onlySuffix(List<String> uris, String prefix) {
    List<String> matches = uris.stream().filter(uri -> uri.startsWith(prefix)).toList();
    if (matches.size() != 1) {
      throw new IllegalArgumentException("the subject needs exactly one name " + prefix + "...");
    }
    return matches.get(0).substring(prefix.length());
  }
}
