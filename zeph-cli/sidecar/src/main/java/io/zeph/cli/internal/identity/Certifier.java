package io.zeph.cli.internal.identity;

import io.zeph.cli.internal.http.ApiException;
import io.zeph.cli.internal.http.Batch;
import io.zeph.cli.internal.http.ErrorCode;
import io.zeph.cli.internal.identity.IssuerApi.Answer;
import io.zeph.cli.internal.identity.IssuerApi.Application;
import io.zeph.cli.internal.oidc.Identity;
import io.zeph.cli.internal.oidc.OidcException;
import io.zeph.cli.internal.oidc.OidcProvider;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Role;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers the issuer service's batches.
 *
 * @param provider null if nobody can sign up
 * @param audiences the clients whose ID tokens count
 */
record Certifier(
    IssuerFolder issuer, @Nullable OidcProvider provider, Set<String> audiences, Duration life) {

  List<Answer> certify(List<Application> applications) {
    // Tokens come first, so that a slow provider holds up no other change.
    List<Supplier<Answer>> steps = applications.stream().map(this::check).toList();
    return issuer.together(() -> steps.stream().map(Supplier::get).toList());
  }

  List<Answer> renew(List<String> certificates) {
    return issuer.together(
        () -> certificates.stream().map(pem -> Answer.of(() -> renew(pem))).toList());
  }

  private Bytes renew(String pem) {
    var old = IssuerFolder.parseCertificate(pem);
    if (old.role() != Role.OWNER) {
      throw new IllegalArgumentException("the service renews only owners' certificates");
    }
    return issuer.renewIfDue(old, life);
  }

  private Supplier<Answer> check(Application application) {
    if (provider == null) {
      throw new ApiException(
          ErrorCode.PROVIDER_UNAVAILABLE, "the issuer has no oidc.issuer, so nobody can sign up");
    }
    String request = application.request();
    try {
      Identity person = provider.verify(application.idToken(), audiences);
      if (!person.nonce().equals(Optional.of(IssuerApi.nonce(request)))) {
        Batch.Failure unbound =
            new Batch.Failure(
                ErrorCode.INVALID_TOKEN, "the token's nonce is not the one for this request");
        return () -> new Answer(null, unbound);
      }
      String name = person.owner();
      return () ->
          Answer.of(() -> issuer.signUp(request, person.issuer(), person.subject(), name, life));
    } catch (OidcException e) {
      if (e.reason() == OidcException.Reason.PROVIDER_UNAVAILABLE) {
        throw e;
      }
      return () -> Answer.refused(ErrorCode.valueOf(e.reason().name()), e);
    } catch (IllegalArgumentException e) {
      return () -> Answer.refused(ErrorCode.INVALID_INPUT, e);
    }
  }
}
