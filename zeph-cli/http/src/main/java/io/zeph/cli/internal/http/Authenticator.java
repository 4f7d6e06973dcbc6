package io.zeph.cli.internal.http;

import io.javalin.http.Context;
import io.zeph.cli.internal.terminal.SafeText;
import io.zeph.shared.InvalidInputException;
import java.time.Clock;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out who calls: a program by its API token or its provider's JWT, a page by its session.
 *
 * <p>A session needs both its cookie, which scripts cannot read, and a header, which other sites
 * cannot send. So neither a forged request nor another port of the same host, which gets the cookie
 * too, can use it. A session has the rights of its API token, for as long as the token file lists
 * that, or those that the provider gave at sign-in. It never reaches a route that hands out
 * secrets.
 */
final class Authenticator {
  static final String CSRF_HEADER = "Zeph-CSRF";

  private static final Logger LOG = LoggerFactory.getLogger(Authenticator.class);
  private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S+) *");

  private final TokenFile tokens;
  private final @Nullable SingleSignOn provider;
  private final Sealer sealer;
  private final Sessions sessions;

  Authenticator(TokenFile tokens, SignInSettings settings, Clock clock) {
    this.tokens = tokens;
    this.provider = settings.provider();
    this.sealer = new Sealer(settings.key(), clock);
    this.sessions = new Sessions(sealer, settings, clock);
  }

  Caller authenticate(Context context, Access access) {
    if (!isBySession(context)) {
      String token = bearer(context);
      return provider != null && isJwt(token)
          ? provider.bearerOf(token)
          : holder(TokenFile.Id.of(token));
    }
    Caller caller = callerOf(sessions.find(session(context)).orElseThrow(Authenticator::ended));
    if (!access.session()) {
      throw new ApiException(
          ErrorCode.FORBIDDEN,
          "a session gets no secrets: send the token, as Authorization: Bearer TOKEN");
    }
    return caller;
  }

  /** What the provider calls the person behind a session. */
  Optional<String> displayName(Context context) {
    return isBySession(context)
        ? sessions
            .find(session(context))
            .map(Sessions.Session::person)
            .map(Sessions.Person::displayName)
        : Optional.empty();
  }

  /** A code that starts one session. Only an API token gets one: a session could renew itself. */
  String createCode(Context context) {
    return sessions.createCode(apiToken(bearer(context)));
  }

  /** Exchanges an API token or a code for a session, and returns the session's CSRF token. */
  String signIn(Context context) {
    requireSameOrigin(context);
    String presented = bearer(context);
    TokenFile.Id token =
        presented.startsWith(Sessions.CODE_PREFIX)
            ? sessions
                .redeemCode(presented)
                .orElseThrow(() -> refused("the link is used or has expired"))
            : apiToken(presented);
    return begin(context, holder(token), sessions.start(token));
  }

  /** The same for a browser that is back from the provider. */
  String signIn(Call call, ProviderTrip trip) {
    requireSameOrigin(call.context());
    Sessions.Person person = Objects.requireNonNull(provider).visitor(trip.finish(call).identity());
    return begin(call.context(), person.caller(), sessions.start(person));
  }

  void signOut(Context context) {
    sessions.end(session(context));
    setCookie(context, "", Duration.ZERO);
  }

  void endSessionsOf(String owner) {
    if (provider != null) {
      sessions.endAllOf(owner);
    }
  }

  /** Empty if the page has no provider to send a browser to. */
  Optional<ProviderTrip> trip(String purpose) {
    return Optional.ofNullable(provider)
        .flatMap(SingleSignOn::flow)
        .map(flow -> new ProviderTrip(flow, sealer, purpose));
  }

  private String begin(Context context, Caller caller, String session) {
    LOG.info("{} signs in", SafeText.of(caller.name()));
    Optional.ofNullable(context.cookie(cookieName(context))).ifPresent(sessions::end);
    setCookie(context, session, sessions.life());
    return Secrets.csrfToken(session);
  }

  private Caller callerOf(Sessions.Session session) {
    if (session.token() != null) {
      return holder(session.token());
    }
    Sessions.Person person = Objects.requireNonNull(session.person());
    if (provider == null || !provider.vouchedFor(person)) {
      throw ended();
    }
    return person.caller();
  }

  private Caller holder(TokenFile.Id token) {
    try {
      return tokens.holder(token).orElseThrow(() -> refused("the token is unknown or revoked"));
    } catch (InvalidInputException e) {
      LOG.error(e.getMessage());
      throw new ApiException(ErrorCode.UNAVAILABLE, "the daemon cannot read its token file");
    }
  }

  /** A JWT gets no session, which would outlast it. */
  private static TokenFile.Id apiToken(String token) {
    if (isJwt(token)) {
      throw refused("a link or a session takes a token from zeph token create, not a JWT");
    }
    return TokenFile.Id.of(token);
  }

  /** No API token has a dot. */
  private static boolean isJwt(String token) {
    return token.contains(".");
  }

  private static boolean isBySession(Context context) {
    return context.header("Authorization") == null && context.cookie(cookieName(context)) != null;
  }

  private static ApiException ended() {
    return refused("the session has ended");
  }

  private static String bearer(Context context) {
    Matcher bearer = BEARER.matcher(headerOrEmpty(context, "Authorization"));
    if (!bearer.matches()) {
      throw refused("send a token, as Authorization: Bearer TOKEN");
    }
    return bearer.group(1);
  }

  private static String session(Context context) {
    requireSameOrigin(context);
    String session = context.cookie(cookieName(context));
    if (session == null
        || !Secrets.same(Secrets.csrfToken(session), headerOrEmpty(context, CSRF_HEADER))) {
      throw refused("a session needs its cookie and its " + CSRF_HEADER + " header");
    }
    return session;
  }

  private static void requireSameOrigin(Context context) {
    String site = context.header("Sec-Fetch-Site");
    if (site != null && !site.equals("same-origin")) {
      throw new ApiException(ErrorCode.FORBIDDEN, "only the daemon's own page can use a session");
    }
  }

  private static void setCookie(Context context, String value, Duration life) {
    // Behind a proxy that ends TLS, only the page's origin shows that the browser uses HTTPS.
    boolean secure =
        context.req().isSecure() || headerOrEmpty(context, "Origin").startsWith("https://");
    context.header(
        "Set-Cookie",
        cookieName(context)
            + ("=" + value + "; Max-Age=" + life.toSeconds() + "; HttpOnly; SameSite=Strict")
            + (secure ? "; Secure" : ""));
  }

  /**
   * Browsers share cookies between ports, and one host can run several daemons. The port is that of
   * the Host header, which all instances behind a load balancer see alike.
   */
  private static String cookieName(Context context) {
    return "zeph-session-" + context.req().getServerPort();
  }

  private static String headerOrEmpty(Context context, String name) {
    return Objects.requireNonNullElse(context.header(name), "");
  }

  private static ApiException refused(String why) {
    return new ApiException(ErrorCode.UNAUTHENTICATED, why);
  }
}
