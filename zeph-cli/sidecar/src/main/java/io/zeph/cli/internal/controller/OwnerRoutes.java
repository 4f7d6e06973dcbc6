package io.zeph.cli.internal.controller;

import static io.zeph.cli.internal.http.ApiRole.ADMIN;
import static io.zeph.cli.internal.http.ApiRole.READ;

import io.zeph.cli.internal.history.Operation;
import io.zeph.cli.internal.http.Access;
import io.zeph.cli.internal.http.ApiException;
import io.zeph.cli.internal.http.Call;
import io.zeph.cli.internal.http.ErrorCode;
import io.zeph.cli.internal.http.Route;
import io.zeph.cli.internal.http.SchemaOutline;
import io.zeph.cli.internal.http.TokenFile;
import io.zeph.controller.DeviceMakers;
import io.zeph.controller.DeviceOptions;
import io.zeph.controller.Enrolment;
import io.zeph.controller.OwnerInfo;
import io.zeph.controller.PolicyText;
import io.zeph.controller.PrivacyController;
import io.zeph.controller.StreamInfo;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.text.Suggestions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What concerns one owner. Every path names the owner, which is what a token is checked against,
 * and a stream is found only under its own owner.
 */
final class OwnerRoutes {
  static final String OWNER = OperatorRoutes.OWNERS + "/{owner}";
  static final String REQUEST = OWNER + "/certificate-request";
  static final String CERTIFICATE = OWNER + "/certificate";
  static final String EXPORT = OWNER + "/export";
  static final String IMPORT = OWNER + "/import";
  static final String BUDGETS = OWNER + "/budgets";
  static final String RELEASES = OWNER + "/releases";
  static final String AUDIT = OWNER + "/audit";
  static final String STREAMS = OWNER + "/streams";
  static final String STREAM = STREAMS + "/{stream}";
  static final String CREDENTIALS = STREAM + "/credentials";
  static final String DEVICES = STREAM + "/devices";
  static final String CONFIRMATION = STREAM + "/confirmation";
  static final String METADATA = STREAM + "/metadata";
  static final String POLICY = STREAM + "/policy";
  static final String CHOICE = POLICY + "/{attribute}";
  static final String SCHEMA = STREAM + "/schema";
  static final String QUERIES = STREAM + "/queries";

  private static final Logger LOG = LoggerFactory.getLogger(OwnerRoutes.class);
  private static final Access SEE = Access.to(READ, ADMIN).orOwner();
  private static final Access CHANGE = Access.to(ADMIN).orOwner();
  private static final Access SECRETS = CHANGE.byTokenOnly();

  private static final Access MOVE = Access.to(ADMIN).byTokenOnly();

  /** The largest file that an export makes fits. */
  private static final int MAX_IMPORT_BYTES = 16 << 20;

  private final PrivacyController controller;
  private final TokenFile tokens;
  private final PolicyEditor policies;
  private final DeviceMakers makers;

  /**
   * Only an erasure or an export frees a stream's id, so it must not fall between a check and its
   * action.
   */
  private final ReadWriteLock names = new ReentrantReadWriteLock();

  OwnerRoutes(PrivacyController controller, TokenFile tokens, DeviceMakers makers) {
    this.makers = makers;
    this.controller = controller;
    this.tokens = tokens;
    this.policies = new PolicyEditor(controller);
  }

  List<Route> routes() {
    return Stream.concat(ownRoutes().stream(), Operation.ALL.stream().map(this::historyRoute))
        .toList();
  }

  private List<Route> ownRoutes() {
    return List.of(
        Route.get(OWNER, SEE, onOwner((call, owner) -> Responses.Owner.of(owner(call)))),
        Route.delete(
            OWNER, CHANGE, call -> call.reply(holding(names.writeLock(), () -> erase(call)))),
        Route.get(
            REQUEST,
            SEE,
            onOwner((call, owner) -> new Bodies.Pem(controller.certificateRequest(owner)))),
        Route.put(CERTIFICATE, CHANGE, this::certify),
        Route.post(EXPORT, MOVE, this::exportOwner),
        Route.post(IMPORT, MOVE, this::importOwner),
        Route.get(BUDGETS, SEE, onOwner(this::budgets)),
        Route.get(
            RELEASES,
            SEE,
            onOwner((call, owner) -> each(controller.releases(owner), Responses.Release::of))),
        Route.get(
            STREAMS,
            SEE,
            onOwner((call, owner) -> each(controller.streams(owner), this::describe))),
        Route.get(AUDIT, SEE, this::audit),
        Route.post(STREAMS, SECRETS, this::enrol),
        Route.get(STREAM, SEE, onStream((call, id) -> describe(stream(call)))),
        Route.get(
            CREDENTIALS,
            SECRETS,
            onStream((call, id) -> new Bodies.Credentials(controller.credentials(id)))),
        Route.post(DEVICES, SECRETS, this::replaceDevice),
        Route.post(CONFIRMATION, CHANGE, onStream(this::confirm)),
        Route.put(METADATA, CHANGE, this::setMetadata),
        Route.get(POLICY, SEE, onStream((call, id) -> Responses.Policy.of(controller.policy(id)))),
        Route.put(POLICY, CHANGE, this::setPolicy),
        Route.delete(
            POLICY, CHANGE, onStream((call, id) -> Responses.Policy.of(policies.withdraw(id)))),
        Route.put(CHOICE, CHANGE, this::choose),
        Route.get(SCHEMA, SEE, onStream((call, id) -> SchemaOutline.of(policies.schemaOf(id)))),
        Route.get(
            QUERIES,
            SEE,
            onStream((call, id) -> each(controller.queries(id), Responses.Query::of))));
  }

  private Route historyRoute(Operation<?> operation) {
    return new Route(
        operation.method(),
        operation.path(),
        accessTo(operation),
        call -> {
          BiFunction<String, String, Object> work = operation.prepare(controller.history(), call);
          onOwner((same, owner) -> work.apply(owner, subject(operation, call))).accept(call);
        });
  }

  private static Access accessTo(Operation<?> operation) {
    if (operation.equals(Operation.PASS)) {
      return SECRETS;
    }
    return operation.method().equals("GET") ? SEE : CHANGE;
  }

  private String subject(Operation<?> operation, Call call) {
    if (operation.isOnStream()) {
      return stream(call).id();
    }
    return operation.isOnView() ? call.path("view") : "";
  }

  private Object budgets(Call call, String owner) {
    return each(
        call.query("at")
            .map(at -> controller.budgets(owner, Bodies.time(at)))
            .orElseGet(() -> controller.budgets(owner)),
        Responses.Budget::of);
  }

  private void audit(Call call) {
    call.replyText("application/jsonl", controller.auditTrail(owner(call).name()));
  }

  private void certify(Call call) {
    String pem = call.body(Bodies.Pem.class).pem();
    onOwner(
            (same, owner) -> {
              controller.installCertificate(owner, pem);
              return Responses.Owner.of(owner(call));
            })
        .accept(call);
  }

  private void enrol(Call call) {
    Bodies.NewStream body = call.body(Bodies.NewStream.class);
    Enrolment enrolment =
        new Enrolment(
            call.path("owner"),
            Names.require("stream", body.id()),
            body.schema(),
            Objects.requireNonNullElse(body.metadata(), Map.of()),
            body.policy() == null ? PolicyText.PRIVATE : body.policy().text(),
            body.device() == null ? DeviceOptions.DEFAULT : body.device().options());
    onOwner(
            (same, owner) -> {
              if (controller.stream(body.id()).isPresent()) {
                throw new ApiException(
                    ErrorCode.CONFLICT, "the id " + Suggestions.quote(body.id()) + " is taken");
              }
              return new Bodies.Credentials(controller.enrol(enrolment));
            })
        .accept(call);
  }

  private void replaceDevice(Call call) {
    Bodies.NewDevice body = call.body(Bodies.NewDevice.class);
    DeviceOptions device = body.device() == null ? null : body.device().options();
    Instant border = body.from() == null ? null : Bodies.time(body.from());
    String certificate = body.deviceCertificate();
    onStream(
            (same, id) ->
                new Bodies.Credentials(
                    certificate == null
                        ? controller.replaceDevice(id, border, device)
                        : Refusals.orThrow(
                                controller
                                    .fleet()
                                    .replaceDevice(id, border, device, certificate, makers))
                            .text()))
        .accept(call);
  }

  private Object confirm(Call call, String id) {
    controller.confirm(id);
    return describe(stream(call));
  }

  private void setMetadata(Call call) {
    Map<String, String> metadata = call.body(Bodies.Metadata.class).metadata();
    onStream(
            (same, id) -> {
              controller.setMetadata(id, metadata);
              return describe(stream(call));
            })
        .accept(call);
  }

  private void setPolicy(Call call) {
    PolicyText policy = call.body(Bodies.Policy.class).text();
    onStream((same, id) -> Responses.Policy.of(policies.replace(id, policy))).accept(call);
  }

  private void choose(Call call) {
    Bodies.Choice choice = call.body(Bodies.Choice.class);
    onStream((same, id) -> Responses.Policy.of(policies.choose(id, call.path("attribute"), choice)))
        .accept(call);
  }

  private Object erase(Call call) {
    return removing(
        call,
        () -> {
          String owner = owner(call).name();
          controller.eraseOwner(owner);
          return Map.of("erased", owner);
        });
  }

  /** A repeated export no longer finds the owner, so it is not looked up. */
  private void exportOwner(Call call) {
    String pem = call.body(Bodies.Pem.class).pem();
    String owner = call.path("owner");
    call.reply(
        holding(
            names.writeLock(),
            () -> removing(call, () -> new Bodies.OwnerFile(controller.exportOwner(owner, pem)))));
  }

  private void importOwner(Call call) {
    Bodies.Import body = call.body(Bodies.Import.class, MAX_IMPORT_BYTES);
    Instant border = body.from() == null ? null : Bodies.time(body.from());
    onOwner(
            (same, owner) ->
                new Bodies.Imported(controller.importOwner(owner, body.file(), border)))
        .accept(call);
  }

  /**
   * A removal may stand although its call fails, and an outage can hide that. So a repeat, which
   * finds no owner, revokes too.
   */
  private Object removing(Call call, Supplier<Object> removal) {
    String owner = call.path("owner");
    try {
      return removal.get();
    } finally {
      if (controller.owner(owner).isEmpty()) {
        revokeAccess(call, owner);
      }
    }
  }

  /** Or tokens and sessions would open a later owner of the same name. */
  private void revokeAccess(Call call, String owner) {
    try {
      tokens.revoke(owner, caller -> true);
      call.endSessionsOf(owner);
    } catch (ZephException e) {
      LOG.warn("Revoke the removed owner's tokens by hand: {}", e.getMessage());
    }
  }

  /** An action must not read the body, or a slow client could hold up an erasure. */
  private Consumer<Call> onOwner(BiFunction<Call, String, Object> action) {
    return call ->
        call.reply(holding(names.readLock(), () -> action.apply(call, owner(call).name())));
  }

  private Consumer<Call> onStream(BiFunction<Call, String, Object> action) {
    return onOwner((call, owner) -> action.apply(call, stream(call).id()));
  }

  private OwnerInfo owner(Call call) {
    return controller.owner(call.path("owner")).orElseThrow(() -> call.notFound("owner"));
  }

  private StreamInfo stream(Call call) {
    return controller.stream(call.path("stream"))
        .filter(stream -> stream.owner().equals(call.path("owner")))
        .orElseThrow(() -> call.notFound("stream"));
  }

  private Responses.Stream describe(StreamInfo stream) {
    return Responses.Stream.of(stream, controller.formerQueries(stream.id()));
  }

  private static <T, R> List<R> each(List<T> records, Function<T, R> response) {
    return records.stream().map(response).toList();
  }

  private static Object holding(Lock lock, Supplier<Object> action) {
    lock.lock();
    try {
      return action.get();
    } finally {
      lock.unlock();
    }
  }
}
