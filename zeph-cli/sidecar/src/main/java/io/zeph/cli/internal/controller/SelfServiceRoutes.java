package io.zeph.cli.internal.controller;

import static io.zeph.cli.internal.http.ApiRole.ADMIN;
import static io.zeph.cli.internal.http.ApiRole.READ;

import io.zeph.cli.internal.http.Access;
import io.zeph.cli.internal.http.ApiException;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.http.Call;
import io.zeph.cli.internal.http.ErrorCode;
import io.zeph.cli.internal.http.ProviderTrip;
import io.zeph.cli.internal.http.Route;
import io.zeph.cli.internal.http.SchemaOutline;
import io.zeph.cli.internal.oidc.CodeFlow;
import io.zeph.controller.DeviceCredentials;
import io.zeph.controller.DeviceMakers;
import io.zeph.controller.Enrolment;
import io.zeph.controller.FleetControl;
import io.zeph.controller.PrivacyController;
import io.zeph.controller.SchemaInfo;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.InvalidInputException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How a new owner gets started on the privacy page: a certificate from the issuer service, and then
 * a device. Credentials are sealed to the device, so the browser handles no secret.
 */
final class SelfServiceRoutes {
  private static final String SIGN_UP = OwnerRoutes.OWNER + "/sign-up";
  private static final Access IN_PERSON = Access.to().orOwner();

  record NewDevice(
      String schema, String deviceCertificate, @Nullable Map<String, String> metadata) {
    NewDevice {
      ApiJson.require("schema", schema);
      ApiJson.require("device_certificate", deviceCertificate);
      metadata = metadata == null ? null : Map.copyOf(metadata);
    }
  }

  record AddedDevice(String id, String sealedCredentials) {}

  private final PrivacyController controller;
  private final DeviceMakers makers;
  private final SignUp signUp;

  SelfServiceRoutes(PrivacyController controller, DeviceMakers makers, SignUp signUp) {
    this.controller = controller;
    this.makers = makers;
    this.signUp = signUp;
  }

  List<Route> routes() {
    return List.of(
        Route.post(SIGN_UP + "/start", IN_PERSON, this::start),
        Route.post(SIGN_UP + "/finish", IN_PERSON, this::finish),
        Route.get(OwnerRoutes.OWNER + "/schemas", Access.to(READ, ADMIN).orOwner(), this::schemas),
        Route.post(OwnerRoutes.OWNER + "/devices", Access.to(ADMIN).orOwner(), this::addDevice));
  }

  /** The ID token of the sign-in is older than the owner's keys, so it cannot vouch for them. */
  private void start(Call call) {
    ProviderTrip trip = trip(call);
    if (!signUp.isAvailable()) {
      throw new ApiException(
          ErrorCode.ISSUER_UNAVAILABLE,
          "accounts cannot be made here, since the controller has no issuer.url");
    }
    call.reply(trip.start(CodeFlow.Attempt.withNonce(signUp.nonce(call.path("owner"))), false));
  }

  private void finish(Call call) {
    String owner = call.path("owner");
    CodeFlow.IdToken token = trip(call).finish(call);
    if (!token.identity().owner().equals(owner)) {
      throw new ApiException(
          ErrorCode.FORBIDDEN, "you confirmed with another account than you signed in with");
    }
    signUp.certify(owner, token.text());
    call.reply(
        Responses.Owner.of(controller.owner(owner).orElseThrow(() -> call.notFound("owner"))));
  }

  private void schemas(Call call) {
    Map<String, SchemaInfo> latest = new TreeMap<>();
    for (SchemaInfo schema : controller.schemas()) {
      latest.merge(
          schema.name(), schema, (one, other) -> one.version() > other.version() ? one : other);
    }
    call.reply(latest.values().stream().map(schema -> SchemaOutline.of(schema.yaml())).toList());
  }

  private void addDevice(Call call) {
    NewDevice body = call.body(NewDevice.class);
    String id = nameIn(body.deviceCertificate());
    Enrolment stream =
        Enrolment.of(call.path("owner"), id, body.schema())
            .withMetadata(Objects.requireNonNullElse(body.metadata(), Map.of()));
    FleetControl.NewDevice device = new FleetControl.NewDevice(stream, body.deviceCertificate());
    DeviceCredentials sealed =
        Refusals.orThrow(controller.fleet().enrol(List.of(device), makers).get(0));
    call.reply(new AddedDevice(id, sealed.text()));
  }

  private static ProviderTrip trip(Call call) {
    return call.trip("sign-up " + call.path("owner"));
  }

  /** Enrolment then checks who has signed it. */
  private static String nameIn(String certificate) {
    try {
      return Trust.parseUnverified(Pem.decodeCertificate(certificate)).name();
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("the device's certificate: " + e.getMessage());
    }
  }
}
