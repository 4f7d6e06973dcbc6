package io.zeph.controller.internal;

import io.zeph.controller.Enrolment;
import io.zeph.controller.OwnerInfo;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.shared.internal.message.Credentials;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Enrols streams together with their owners, whom an issuer in this process certifies. */
public record LocalIssuance(Issuer issuer, Instant notBefore, Instant notAfter) {

  /** The schemas must be registered. The outbox then holds the annotations. */
  public List<Credentials> enrol(ControllerRuntime host, List<Enrolment> enrolments, long now) {
    List<String> lacking = host.inspect(now, reports -> lacking(enrolments, reports::owner));
    return host.change(
        now,
        registry -> {
          registry.installCertificates(certify(registry.createOwners(lacking)));
          return registry.enrol(enrolments);
        });
  }

  private Map<String, Bytes> certify(Map<String, String> requests) {
    Map<String, Bytes> certificates = new LinkedHashMap<>();
    requests.forEach(
        (owner, request) ->
            certificates.put(owner, issuer.issue(request, Role.OWNER, notBefore, notAfter)));
    return certificates;
  }

  private static List<String> lacking(
      List<Enrolment> enrolments, Function<String, Optional<OwnerInfo>> find) {
    return enrolments.stream()
        .map(Enrolment::owner)
        .distinct()
        .filter(owner -> find.apply(owner).isEmpty())
        .toList();
  }
}
