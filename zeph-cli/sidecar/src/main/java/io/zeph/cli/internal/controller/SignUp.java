package io.zeph.cli.internal.controller;

import io.zeph.cli.internal.http.ApiException;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.http.Batch;
import io.zeph.cli.internal.http.ErrorCode;
import io.zeph.cli.internal.identity.IssuerApi;
import io.zeph.cli.internal.identity.IssuerClient;
import io.zeph.controller.FleetControl;
import io.zeph.controller.FleetResult;
import io.zeph.controller.PrivacyController;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.InvalidInputException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Has the issuer service certify new owners on their ID tokens. Each call can be repeated. */
public final class SignUp {
  /** Has the time when an owner's certificate expires, or else an error. */
  record Certified(@Nullable Instant certificateExpires, Batch.@Nullable Failure error) {}

  /** Has an ID token for the issuer service, or else a certificate that the issuer has signed. */
  record Proof(String name, @Nullable String idToken, @Nullable String certificate) {
    Proof {
      ApiJson.require("name", name);
      if ((idToken == null) == (certificate == null)) {
        throw new InvalidInputException("give either id_token or certificate");
      }
    }

    @Override
    public String toString() {
      return "Proof[redacted]";
    }
  }

  private final PrivacyController controller;
  private final @Nullable IssuerClient issuer;

  SignUp(PrivacyController controller, @Nullable IssuerClient issuer) {
    this.controller = controller;
    this.issuer = issuer;
  }

  /** Whether there is an issuer service to ask. */
  public boolean isAvailable() {
    return issuer != null;
  }

  /** What the owner's ID token must have as its nonce. Makes the owner's keys if it has none. */
  public String nonce(String owner) {
    return IssuerApi.nonce(
        Refusals.orThrow(controller.fleet().addOwners(List.of(owner)).get(0)).request());
  }

  /** Throws an {@link ApiException} if the issuer refuses, or cannot be asked. */
  public void certify(String owner, String idToken) {
    Batch.Failure error = certify(List.of(new Proof(owner, idToken, null))).get(0).error();
    if (error != null) {
      throw error.toException();
    }
  }

  List<Certified> certify(List<Proof> proofs) {
    List<IssuerApi.Application> applications = new ArrayList<>();
    // Null stands for an answer that the issuer is still to give.
    List<IssuerApi.@Nullable Answer> known = new ArrayList<>();
    for (Proof proof : proofs) {
      if (proof.idToken() == null) {
        known.add(IssuerApi.Answer.of(() -> certificateIn(proof)));
        continue;
      }
      try {
        String request = controller.certificateRequest(proof.name());
        applications.add(new IssuerApi.Application(request, proof.idToken()));
        known.add(null);
      } catch (InvalidInputException e) {
        known.add(IssuerApi.Answer.refused(ErrorCode.NOT_FOUND, e));
      }
    }
    Iterator<IssuerApi.Answer> asked = ask(applications).iterator();
    List<IssuerApi.Answer> answers = new ArrayList<>();
    known.forEach(answer -> answers.add(answer == null ? asked.next() : answer));
    return install(controller.fleet(), answers);
  }

  /** Installs the certificates among some answers, and passes their errors on. */
  static List<Certified> install(FleetControl fleet, List<IssuerApi.Answer> answers) {
    Iterator<FleetResult<Instant>> installed =
        fleet
            .installCertificates(
                answers.stream()
                    .map(IssuerApi.Answer::certificate)
                    .filter(Objects::nonNull)
                    .toList())
            .iterator();
    List<Certified> results = new ArrayList<>();
    for (IssuerApi.Answer answer : answers) {
      results.add(
          answer.certificate() == null
              ? new Certified(null, answer.error())
              : Refusals.either(
                  installed.next(),
                  expires -> new Certified(expires, null),
                  error -> new Certified(null, error)));
    }
    return results;
  }

  private static Bytes certificateIn(Proof proof) {
    Bytes der = Pem.decodeCertificate(Objects.requireNonNull(proof.certificate()));
    if (!Trust.parseUnverified(der).name().equals(proof.name())) {
      throw new InvalidInputException("the certificate is for another name");
    }
    return der;
  }

  private List<IssuerApi.Answer> ask(List<IssuerApi.Application> applications) {
    if (applications.isEmpty()) {
      return List.of();
    }
    if (issuer == null) {
      throw new ApiException(ErrorCode.ISSUER_UNAVAILABLE, "the controller has no issuer.url");
    }
    return issuer.certify(applications);
  }
}
