package io.zeph.cli.internal.http;

import io.javalin.http.Context;
import io.zeph.cli.internal.terminal.SafeText;
import io.zeph.shared.InvalidInputException;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out who calls: a program by its bearer token, a page by its session.
 *
 * <p>A session needs both its cookie, which scripts cannot read, and a header, which other sites
 * cannot send. So neither a forged request nor another port of the same host, which gets the cookie
 * too, can use it. A session has the rights of its token, for as long as the token file lists that,
 * except on routes that hand out secrets.
 */
final class Authenticator {
  static final String CSRF_HEADER = "Zeph-CSRF";
  static final Duration SESSION_LIFE = Duration.ofHours(12);
  static final Duration CODE_LIFE = Duration.ofHours(24);

  private static final Logger LOG = LoggerFactory.getLogger(Authenticator.class);
  private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S+) *");
  private static final String CODE_PREFIX = "once_";

  private final TokenFile tokens;
  private final ExpiringSecrets sessions;
  private final ExpiringSecrets codes;

  Authenticator(TokenFile tokens, Clock clock, SecureRandom random) {
    this.tokens = tokens;
    this.sessions = new ExpiringSecrets("", SESSION_LIFE, clock, random);
    this.codes = new ExpiringSecrets(CODE_PREFIX, CODE_LIFE, clock, random);
  }

  Caller authenticate(Context context, Access access) {
    if (context.header("Authorization") != null || context.cookie(cookieName(context)) == null) {
      return holder(Secrets.hash(bearer(context)));
    }
    Caller caller =
        holder(sessions.find(session(context)).orElseThrow(() -> refused("the session has ended")));
    if (!access.session()) {
      throw new ApiException(
          ErrorCode.FORBIDDEN,
          "a session gets no secrets: send the token, as Authorization: Bearer TOKEN");
    }
    return caller;
  }

  /** A code that starts one session. Only an API token gets one: a session could renew itself. */
  String createCode(Context context) {
    return codes.grant(Secrets.hash(bearer(context)));
  }

  /** Exchanges a token or a code for a session, and returns the session's CSRF token. */
  String signIn(Context context) {
    requireSameOrigin(context);
    String presented = bearer(context);
    String tokenHash =
        presented.startsWith(CODE_PREFIX)
            ? codes.end(presented).orElseThrow(() -> refused("the link is used or has expired"))
            : Secrets.hash(presented);
    Caller caller = holder(tokenHash);
    LOG.info("{} signs in", SafeText.of(caller.name()));
    Optional.ofNullable(context.cookie(cookieName(context))).ifPresent(sessions::end);
    String session = sessions.grant(tokenHash);
    setCookie(context, session, SESSION_LIFE);
    return Secrets.csrfToken(session);
  }

  void signOut(Context context) {
    sessions.end(session(context));
    setCookie(context, "", Duration.ZERO);
  }

  private Caller holder(String tokenHash) {
    try {
      return tokens.holder(tokenHash).orElseThrow(() -> refused("the token is unknown or revoked"));
    } catch (InvalidInputException e) {
      LOG.error(e.getMessage());
      throw new ApiException(ErrorCode.UNAVAILABLE, "the daemon cannot read its token file");
    }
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

  /** Browsers share cookies between ports, and one host can run several daemons. */
  private static String cookieName(Context context) {
    return "zeph-session-" + context.req().getLocalPort();
  }

  private static String headerOrEmpty(Context context, String name) {
    return Objects.requireNonNullElse(context.header(name), "");
  }

  private static ApiException refused(String why) {
    return new ApiException(ErrorCode.UNAUTHENTICATED, why);
  }
}
