package io.zeph.cli.internal.http;

import io.zeph.cli.internal.oidc.CodeFlow;
import java.time.Duration;

/**
 * A browser's way to the OpenID provider and back. The page keeps the sealed attempt meanwhile, so
 * only the browser that set out can finish, and at any instance.
 */
public final class ProviderTrip {
  /** Long enough to make an account at the provider. */
  private static final Duration LIFE = Duration.ofMinutes(30);

  /** Where the page goes, and what it keeps. */
  public record Departure(String url, String attempt) {}

  /** What the page kept, and what the provider put in its address. */
  record Arrival(String attempt, String state, String code) {
    Arrival {
      ApiJson.require("attempt", attempt);
      ApiJson.require("state", state);
      ApiJson.require("code", code);
    }
  }

  private final CodeFlow flow;
  private final Sealer sealer;
  private final String purpose;

  /** A trip can be finished only for the purpose with which it began. */
  ProviderTrip(CodeFlow flow, Sealer sealer, String purpose) {
    this.flow = flow;
    this.sealer = sealer;
    this.purpose = "trip " + purpose;
  }

  /** See {@link CodeFlow#authorizationUrl}. */
  public Departure start(CodeFlow.Attempt attempt, boolean askAgain) {
    return new Departure(
        flow.authorizationUrl(attempt, askAgain).toString(), sealer.seal(purpose, LIFE, attempt));
  }

  /** Reads the call's body. */
  public CodeFlow.IdToken finish(Call call) {
    Arrival arrival = call.body(Arrival.class);
    CodeFlow.Attempt attempt =
        sealer
            .open(purpose, arrival.attempt(), CodeFlow.Attempt.class)
            .orElseThrow(
                () ->
                    new ApiException(
                        ErrorCode.INVALID_TOKEN,
                        "this sign-in began too long ago, or somewhere else; start again"));
    return flow.redeem(attempt, arrival.state(), arrival.code());
  }
}
