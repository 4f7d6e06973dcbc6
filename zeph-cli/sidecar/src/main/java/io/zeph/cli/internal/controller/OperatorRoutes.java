package io.zeph.cli.internal.controller;

import static io.zeph.cli.internal.http.ApiRole.ADMIN;
import static io.zeph.cli.internal.http.ApiRole.READ;

import io.zeph.cli.internal.http.Access;
import io.zeph.cli.internal.http.ApiException;
import io.zeph.cli.internal.http.Call;
import io.zeph.cli.internal.http.ErrorCode;
import io.zeph.cli.internal.http.Paging;
import io.zeph.cli.internal.http.Route;
import io.zeph.cli.internal.http.SchemaBody;
import io.zeph.controller.PrivacyController;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.text.Suggestions;
import java.nio.file.Path;
import java.util.List;

/** What concerns all of a controller's owners, and so is closed to each one's token. */
final class OperatorRoutes {
  static final String SCHEMAS = "/v1/schemas";
  static final String OWNERS = "/v1/owners";
  static final String STREAMS = "/v1/streams";

  private final PrivacyController controller;
  private final Path dataDir;

  OperatorRoutes(PrivacyController controller, Path dataDir) {
    this.controller = controller;
    this.dataDir = dataDir;
  }

  List<Route> routes() {
    return List.of(
        Route.get(
            SCHEMAS,
            Access.to(READ, ADMIN),
            call -> call.reply(controller.schemas().stream().map(Responses.Schema::of).toList())),
        Route.post(SCHEMAS, Access.to(ADMIN), this::register),
        Route.get(
            OWNERS,
            Access.to(READ, ADMIN),
            call -> Paging.replyWholeUnlessAsked(call, this::owners, Responses.Owner::name)),
        Route.get(
            STREAMS,
            Access.to(READ, ADMIN),
            call -> Paging.reply(call, this::streams, Responses.Stream::id)),
        Route.post(OWNERS, Access.to(ADMIN), this::createOwner),
        ConfirmationRoute.of(() -> controller.confirmAll()),
        BackupRoute.of(controller, dataDir));
  }

  private List<Responses.Owner> owners(String after, int limit) {
    return controller.fleet().owners(after, limit).stream().map(Responses.Owner::of).toList();
  }

  /** Without former queries, which take a search of each stream's releases. */
  private List<Responses.Stream> streams(String after, int limit) {
    return controller.fleet().streams(after, limit).stream()
        .map(stream -> Responses.Stream.of(stream, null))
        .toList();
  }

  private void register(Call call) {
    SchemaBody body = call.body(SchemaBody.class);
    call.reply(Responses.Schema.of(controller.registerSchema(body.sourceOrDefault(), body.yaml())));
  }

  private void createOwner(Call call) {
    String name = Names.require("owner", call.body(Bodies.NewOwner.class).name());
    if (controller.owner(name).isPresent()) {
      throw new ApiException(
          ErrorCode.CONFLICT, "the owner " + Suggestions.quote(name) + " exists already");
    }
    call.reply(201, new Bodies.Pem(controller.createOwner(name)));
  }
}
