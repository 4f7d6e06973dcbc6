package io.zeph.cli.internal.controller;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.http.Access;
import io.zeph.cli.internal.http.ApiException;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.http.ApiRole;
import io.zeph.cli.internal.http.Batch;
import io.zeph.cli.internal.http.Call;
import io.zeph.cli.internal.http.ErrorCode;
import io.zeph.cli.internal.http.Route;
import io.zeph.cli.internal.identity.IssuerApi;
import io.zeph.controller.DeviceCredentials;
import io.zeph.controller.Enrolment;
import io.zeph.controller.FleetControl;
import io.zeph.controller.FleetResult;
import io.zeph.controller.PolicyText;
import io.zeph.controller.PrivacyController;
import io.zeph.shared.internal.text.Suggestions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * All that the role {@code enrol} can do. It adds owners and streams, and gets nothing back that it
 * could open. It changes no policy, and gives a new stream only one that the operator has listed.
 */
final class EnrolmentRoutes {
  private static final String ENROLMENT = "/v1/enrolment/";
  static final String UPGRADES = ENROLMENT + "upgrades";

  private static final Access ENROLLERS = Access.to(ApiRole.ENROL, ApiRole.ADMIN).byTokenOnly();

  /** No later device can start before a border, so a far one would keep a stolen device valid. */
  private static final Duration LONGEST_NOTICE = Duration.ofDays(7);

  record AddedOwner(
      String name,
      @Nullable String request,
      @Nullable String nonce,
      @Nullable Boolean certified,
      Batch.@Nullable Failure error) {}

  record NewStream(
      String owner,
      String id,
      String schema,
      String deviceCertificate,
      @Nullable Map<String, String> metadata,
      @Nullable String policy) {
    NewStream {
      ApiJson.require("owner", owner);
      ApiJson.require("id", id);
      ApiJson.require("schema", schema);
      ApiJson.require("device_certificate", deviceCertificate);
      metadata = metadata == null ? null : Map.copyOf(metadata);
    }
  }

  record Upgrade(List<JsonNode> items, @Nullable String from) {
    Upgrade {
      ApiJson.require("items", items);
    }
  }

  /** Has credentials of one kind, or else an error. */
  record Handover(
      String id,
      @Nullable String sealedCredentials,
      @Nullable String credentials,
      @Nullable Integer schemaVersion,
      @Nullable Instant from,
      Batch.@Nullable Failure error) {
    static Handover of(String id, FleetResult<DeviceCredentials> result) {
      return Refusals.either(
          result,
          device ->
              new Handover(
                  id,
                  device.sealed() ? device.text() : null,
                  device.sealed() ? null : device.text(),
                  device.schemaVersion(),
                  device.from(),
                  null),
          error -> new Handover(id, null, null, null, null, error));
    }

    @Override
    public String toString() {
      return "Handover[redacted]";
    }
  }

  private final PrivacyController controller;
  private final EnrolmentSettings settings;
  private final SignUp signUp;

  EnrolmentRoutes(PrivacyController controller, EnrolmentSettings settings, SignUp signUp) {
    this.controller = controller;
    this.settings = settings;
    this.signUp = signUp;
  }

  List<Route> routes() {
    return List.of(
        Route.post(ENROLMENT + "owners", ENROLLERS, this::addOwners),
        Route.post(
            ENROLMENT + "certificates",
            ENROLLERS,
            call -> Batch.reply(call, signUp.certify(Batch.read(call, SignUp.Proof.class)))),
        Route.post(ENROLMENT + "streams", ENROLLERS, this::addStreams),
        Route.post(UPGRADES, ENROLLERS, this::upgrade));
  }

  private void addOwners(Call call) {
    List<String> names = Batch.read(call, String.class);
    reply(
        call,
        names,
        controller.fleet().addOwners(names),
        (name, result) ->
            Refusals.either(
                result,
                keys ->
                    new AddedOwner(
                        name,
                        keys.request(),
                        IssuerApi.nonce(keys.request()),
                        keys.certified(),
                        null),
                error -> new AddedOwner(name, null, null, null, error)));
  }

  private void addStreams(Call call) {
    List<NewStream> streams = Batch.read(call, NewStream.class);
    List<FleetControl.NewDevice> devices = streams.stream().map(this::deviceOf).toList();
    reply(
        call,
        streams.stream().map(NewStream::id).toList(),
        controller.fleet().enrol(devices, settings.makers()),
        Handover::of);
  }

  private FleetControl.NewDevice deviceOf(NewStream stream) {
    PolicyText policy = PolicyText.PRIVATE;
    if (stream.policy() != null) {
      policy = settings.policies().get(stream.policy());
      if (policy == null) {
        throw new ApiException(
            ErrorCode.FORBIDDEN,
            "enrolment.policies has no policy " + Suggestions.quote(stream.policy()));
      }
    }
    return new FleetControl.NewDevice(
        Enrolment.of(stream.owner(), stream.id(), stream.schema())
            .withMetadata(Objects.requireNonNullElse(stream.metadata(), Map.of()))
            .withPolicy(policy),
        stream.deviceCertificate());
  }

  private void upgrade(Call call) {
    Upgrade body = call.body(Upgrade.class, Batch.MAX_BYTES);
    List<String> ids = Batch.items(body.items(), String.class);
    Instant border = body.from() == null ? null : Bodies.time(body.from());
    boolean admin = call.caller().roles().contains(ApiRole.ADMIN);
    if (!admin && border != null && border.isAfter(Instant.now().plus(LONGEST_NOTICE))) {
      throw new ApiException(
          ErrorCode.FORBIDDEN,
          "a border over " + LONGEST_NOTICE.toDays() + " days ahead needs the role admin");
    }
    reply(
        call,
        ids,
        controller.fleet().upgrade(ids, border, !admin, settings.makers()),
        Handover::of);
  }

  private static <T> void reply(
      Call call, List<String> names, List<T> results, BiFunction<String, T, ?> response) {
    Batch.reply(
        call,
        IntStream.range(0, names.size())
            .mapToObj(i -> response.apply(names.get(i), results.get(i)))
            .toList());
  }
}
