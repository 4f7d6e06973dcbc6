package io.zeph.cli.internal.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zeph.cli.internal.oidc.CodeFlow;
import java.util.List;
import java.util.Map;

/** Signs a browser in and out. {@link Authenticator} says what a session is. */
final class SessionRoutes {
  private static final String SESSION = "/session";
  static final String CODES = SESSION + "/codes";
  private static final String PROVIDER = SESSION + "/provider";

  /**
   * At the top, since a cookie holds for the folder of the route that set it. The daemon cannot
   * name a path itself: a proxy may serve it under any prefix.
   */
  private static final String CALLBACK = "/callback";

  private static final String SIGN_IN = "sign-in";

  private record Start(boolean askAgain) {}

  private SessionRoutes() {}

  static List<Route> of() {
    return List.of(
        Route.post(
            SESSION,
            Access.OPEN,
            call -> call.reply(Map.of("csrf_token", call.authenticator().signIn(call.context())))),
        Route.get(SESSION, Access.ANY_TOKEN, SessionRoutes::describe),
        Route.get(
            PROVIDER,
            Access.OPEN,
            call -> call.reply(Map.of("offered", call.authenticator().trip(SIGN_IN).isPresent()))),
        Route.post(
            PROVIDER + "/start",
            Access.OPEN,
            call ->
                call.reply(
                    call.trip(SIGN_IN)
                        .start(CodeFlow.Attempt.create(), call.body(Start.class).askAgain()))),
        Route.post(
            CALLBACK,
            Access.OPEN,
            call ->
                call.reply(
                    Map.of("csrf_token", call.authenticator().signIn(call, call.trip(SIGN_IN))))),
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

  private static void describe(Call call) {
    ObjectNode caller = ApiJson.MAPPER.valueToTree(call.caller());
    call.authenticator()
        .displayName(call.context())
        .ifPresent(name -> caller.put("display_name", name));
    call.reply(caller);
  }
}
