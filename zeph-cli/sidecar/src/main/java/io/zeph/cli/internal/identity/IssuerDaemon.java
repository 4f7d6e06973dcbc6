package io.zeph.cli.internal.identity;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.zeph.cli.internal.config.Setting;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.daemon.CommonSettings;
import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.cli.internal.daemon.ExpiryGauges;
import io.zeph.cli.internal.http.Access;
import io.zeph.cli.internal.http.ApiRole;
import io.zeph.cli.internal.http.ApiServer;
import io.zeph.cli.internal.http.Batch;
import io.zeph.cli.internal.http.Call;
import io.zeph.cli.internal.http.DefaultPorts;
import io.zeph.cli.internal.http.HttpSettings;
import io.zeph.cli.internal.http.Route;
import io.zeph.cli.internal.http.StatusRoutes;
import io.zeph.cli.internal.oidc.OidcProvider;
import io.zeph.shared.Expiry;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Durations;
import io.zeph.shared.internal.yaml.YamlValue;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** {@code zeph issuer serve}: its settings and its HTTP API. */
public final class IssuerDaemon {
  static final String PREFIX = "ZEPH_ISSUER";

  private static final Duration PAUSE = Duration.ofSeconds(1);
  private static final Setting<Set<String>> AUDIENCES =
      new Setting<>("oidc.audiences", (value, base) -> audiences(value));
  private static final Setting<Duration> CERTIFICATE_LIFE = life("certificateLife", 1440);
  private static final Setting<Duration> LIST_LIFE = life("revocationListLife", 10);

  public static final List<Setting<?>> KEYS =
      Stream.of(
              CommonSettings.LISTENER,
              OidcProvider.KEYS,
              List.<Setting<?>>of(CommonSettings.DATA_DIR, AUDIENCES, CERTIFICATE_LIFE, LIST_LIFE))
          .flatMap(List::stream)
          .toList();

  private final Certifier certifier;
  private final ListPublisher lists;
  private final Clock clock;

  private IssuerDaemon(Certifier certifier, ListPublisher lists, Clock clock) {
    this.certifier = certifier;
    this.lists = lists;
    this.clock = clock;
  }

  /** Starts the service's parts, which stop with the daemon. */
  public static ApiServer start(Daemon daemon, Settings settings, Clock clock) {
    HttpSettings http = CommonSettings.http(settings, DefaultPorts.ISSUER);
    OidcProvider provider = OidcProvider.of(settings).orElse(null);
    Set<String> audiences = provider == null ? Set.of() : settings.get(AUDIENCES);
    Path folder = settings.get(CommonSettings.DATA_DIR);
    IssuerFolder issuer = daemon.open(() -> IssuerFolder.open(folder, clock, new SecureRandom()));
    Duration life = settings.find(CERTIFICATE_LIFE).orElse(Duration.ofDays(365));
    ListPublisher lists =
        new ListPublisher(issuer, settings.find(LIST_LIFE).orElse(Duration.ofDays(7)), clock);
    daemon.every(PAUSE, lists::refresh);
    IssuerDaemon service =
        new IssuerDaemon(new Certifier(issuer, provider, audiences, life), lists, clock);
    daemon.watchHealth(service::obstacle, service::warning);
    ExpiryGauges.watch(
        daemon, http, () -> List.of(new Expiry("issuer_certificate", "", issuer.expiry())));
    return daemon.open(
        () -> ApiServer.start(http, routes(service, daemon.meters()), daemon.meters()));
  }

  public static List<Route> routes(IssuerDaemon service, PrometheusMeterRegistry meters) {
    Access controllers = Access.to(ApiRole.ENROL).byTokenOnly();
    List<Route> routes =
        new ArrayList<>(
            StatusRoutes.of(
                () -> service.obstacle(), () -> service.warning(), meters, "issuer.openapi.yaml"));
    routes.add(
        Route.post(
            IssuerApi.CERTIFICATES,
            controllers,
            call ->
                reply(
                    call,
                    service.certifier.certify(Batch.read(call, IssuerApi.Application.class)),
                    meters,
                    "zeph.issuer.sign.ups")));
    routes.add(
        Route.post(
            IssuerApi.RENEWALS,
            controllers,
            call ->
                reply(
                    call,
                    service.certifier.renew(Batch.read(call, String.class)),
                    meters,
                    "zeph.issuer.renewals")));
    routes.add(Route.get(IssuerApi.REVOCATIONS, Access.OPEN, call -> service.sendList(call)));
    routes.add(
        Route.get(
            "/issuer.crl",
            Access.OPEN,
            call ->
                call.replyText(
                    "application/x-pem-file",
                    Objects.requireNonNull(service.lists.current().pem()))));
    return routes;
  }

  private void sendList(Call call) {
    IssuerApi.CurrentList list = lists.current();
    boolean known = call.query("known").equals(Optional.of(list.id()));
    call.reply(known ? new IssuerApi.CurrentList(list.id(), null) : list);
  }

  private Optional<String> obstacle() {
    return certifier.issuer().expiry().isAfter(clock.instant())
        ? lists.failure()
        : Optional.of("the issuer's own certificate has expired");
  }

  private Optional<String> warning() {
    return certifier.issuer().expiry().isAfter(clock.instant().plus(certifier.life()))
        ? Optional.empty()
        : Optional.of("the issuer's own certificate expires before those that it signs now");
  }

  private static void reply(
      Call call, List<IssuerApi.Answer> answers, MeterRegistry meters, String counter) {
    for (IssuerApi.Answer answer : answers) {
      Batch.Failure error = answer.error();
      meters.counter(counter, "result", error == null ? "certified" : error.code()).increment();
    }
    Batch.reply(call, answers);
  }

  private static Set<String> audiences(YamlValue value) {
    List<String> names =
        value.isList()
            ? value.items().stream().map(YamlValue::text).toList()
            : Arrays.stream(value.text().split(",", -1)).map(String::strip).toList();
    if (names.isEmpty() || names.contains("")) {
      throw value.error("oidc.audiences must list client ids");
    }
    return Set.copyOf(names);
  }

  private static Setting<Duration> life(String key, int leastMinutes) {
    Duration least = Duration.ofMinutes(leastMinutes);
    return Setting.duration(key)
        .map(
            life -> {
              if (life.compareTo(least) < 0 || life.toDays() > IssuerCommand.MAX_DAYS) {
                throw new InvalidInputException(
                    "%s must be from %s to %dd"
                        .formatted(
                            key, Durations.format(least.toMillis()), IssuerCommand.MAX_DAYS));
              }
              return life;
            });
  }
}
