package io.zeph.cli.internal.controller;

import io.zeph.cli.internal.http.Access;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.ApiRole;
import io.zeph.cli.internal.http.Route;
import java.util.Map;

/** Both ends of an administrator's confirmation after a restore. */
final class ConfirmationRoute {
  private static final String PATH = "/v1/confirmation";

  private ConfirmationRoute() {}

  static Route of(Runnable confirmAll) {
    return Route.post(
        PATH,
        Access.to(ApiRole.ADMIN).byTokenOnly(),
        call -> {
          confirmAll.run();
          call.reply(Map.of("suspended", false));
        });
  }

  static void send(ApiClient daemon) {
    daemon.send("POST", PATH, null);
  }
}
