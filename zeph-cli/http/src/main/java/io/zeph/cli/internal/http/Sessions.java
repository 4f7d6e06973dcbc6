package io.zeph.cli.internal.http;

import io.zeph.cli.internal.http.SessionFolder.Ticket;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Browsers' sessions and sign-in links. Both are sealed texts, so they outlast a process. */
final class Sessions {
  static final String CODE_PREFIX = "once_";
  static final Duration CODE_LIFE = SessionFolder.LONGEST_LIFE;

  private static final String SESSION = "session";
  private static final String LINK = "link";

  /**
   * Somebody whom the provider has vouched for.
   *
   * @param client the provider and the client that they signed in with
   */
  record Person(Caller caller, String displayName, String client) {}

  /** Stands for either an API token or a person. */
  record Session(Ticket ticket, TokenFile.@Nullable Id token, @Nullable Person person) {
    private String holder() {
      if (token != null) {
        return "token " + token.hash();
      }
      Caller caller = Objects.requireNonNull(person).caller();
      return caller.owner() == null ? "subject " + caller.name() : holderOf(caller.owner());
    }
  }

  private final Sealer sealer;
  private final SessionFolder folder;
  private final Duration life;
  private final InstantSource clock;
  private final SecureRandom random = new SecureRandom();

  Sessions(Sealer sealer, SignInSettings settings, InstantSource clock) {
    this.sealer = sealer;
    this.folder = new SessionFolder(settings.folder(), clock);
    this.life = settings.life();
    this.clock = clock;
  }

  Duration life() {
    return life;
  }

  /** Returns the cookie's value. */
  String start(TokenFile.Id token) {
    return sealer.seal(SESSION, life, new Session(ticket(), token, null));
  }

  String start(Person person) {
    return sealer.seal(SESSION, life, new Session(ticket(), null, person));
  }

  Optional<Session> find(String cookie) {
    return sealer
        .open(SESSION, cookie, Session.class)
        .filter(session -> !folder.hasEnded(session.holder(), session.ticket()));
  }

  void end(String cookie) {
    find(cookie).ifPresent(session -> folder.end(session.holder(), session.ticket()));
  }

  /** Ends the sessions that an owner has got through the provider. */
  void endAllOf(String owner) {
    folder.endAll(holderOf(owner));
  }

  String createCode(TokenFile.Id token) {
    Session link = new Session(ticket(), token, null);
    folder.addLink(link.holder(), link.ticket());
    return CODE_PREFIX + sealer.seal(LINK, CODE_LIFE, link);
  }

  /** The token that a code stands for, the first time. */
  Optional<TokenFile.Id> redeemCode(String code) {
    return sealer
        .open(LINK, code.substring(CODE_PREFIX.length()), Session.class)
        .filter(link -> folder.takeLink(link.holder(), link.ticket()))
        .map(Session::token);
  }

  private Ticket ticket() {
    return new Ticket(Long.toHexString(random.nextLong()), clock.millis());
  }

  private static String holderOf(String owner) {
    return "owner " + owner;
  }
}
