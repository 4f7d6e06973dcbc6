package io.zeph.cli.internal.http;

import java.util.List;
import java.util.Map;

/** Signs a browser in and out. {@link Authenticator} says what a session is. */
final class SessionRoutes {
  private static final String SESSION = "/session";
  static final String CODES = SESSION + "/codes";

  private SessionRoutes() {}

  static List<Route> of() {
    return List.of(
        Route.post(
            SESSION,
            Access.OPEN,
            call -> call.reply(Map.of("csrf_token", call.authenticator().signIn(call.context())))),
        Route.get(SESSION, Access.ANY_TOKEN, call -> call.reply(call.caller())),
        Route.delete(
            SESSION,
            Access.ANY_TOKEN,
            call -> {
              call.authenticator().signOut(call.context());
              call.reply(Map.of());
            }),
        Route.post(
            CODES,
            Access.ANY_TOKEN,
            call -> call.reply(Map.of("code", call.authenticator().createCode(call.context())))));
  }
}
