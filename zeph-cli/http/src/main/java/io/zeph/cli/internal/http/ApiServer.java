package io.zeph.cli.internal.http;

import io.javalin.Javalin;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import io.javalin.util.JavalinException;
import io.micrometer.core.instrument.MeterRegistry;
import io.zeph.cli.internal.config.Tls;
import io.zeph.cli.internal.terminal.SafeText;
import io.zeph.shared.ZephException;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves routes, and admits to each only the tokens that its {@link Access} names. */
public final class ApiServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ApiServer.class);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

  private final HttpSettings settings;
  private final MeterRegistry meters;
  private final Authenticator authenticator;
  private final Javalin javalin;

  private ApiServer(HttpSettings settings, List<Route> routes, MeterRegistry meters) {
    this.settings = settings;
    this.meters = meters;
    this.authenticator = new Authenticator(settings.tokens(), settings.signIn(), Clock.systemUTC());
    SslContextFactory.Server tls = tlsFactory(settings.tls());
    this.javalin = Javalin.create(config -> configure(config, routes, tls));
  }

  public static ApiServer start(HttpSettings settings, List<Route> routes, MeterRegistry meters) {
    if (settings.tokens().isEmpty() && settings.signIn().provider() == null) {
      LOG.warn("the token file holds no token, so nobody can use the API yet");
    }
    ApiServer server = new ApiServer(settings, routes, meters);
    try {
      server.javalin.start();
    } catch (RuntimeException e) {
      throw new ZephException(
          "cannot listen on %s:%d: %s"
              .formatted(settings.host(), settings.port(), Causes.innermost(e)),
          e);
    }
    return server;
  }

  public String url() {
    String host = settings.host().contains(":") ? "[" + settings.host() + "]" : settings.host();
    return (settings.tls() == null ? "http://" : "https://") + host + ":" + javalin.port();
  }

  /** Lets running requests finish, for a few seconds. */
  @Override
  public void close() {
    try {
      javalin.stop();
    } catch (JavalinException e) {
      // Jetty has stopped all the same. A request may wait longer than that for a broker.
      if (!(e.getCause() instanceof TimeoutException)) {
        throw e;
      }
      LOG.warn("Stopped without waiting for all running requests");
    }
  }

  private void configure(
      JavalinConfig config, List<Route> routes, SslContextFactory.@Nullable Server tls) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.http.prefer405over404 = true;
    // A client that resolves owners/ID/grants/.. asks for owners/ID/, which must not be the owner.
    config.router.ignoreTrailingSlashes = false;
    config.jetty.addConnector((server, http) -> connector(server, http, tls));
    config.jetty.modifyServer(
        server -> {
          server.setErrorHandler(ErrorResponses::answerEarly);
          server.setStopTimeout(STOP_TIMEOUT.toMillis());
        });
    config.routes.before(SecurityHeaders::add);
    config.routes.exception(HttpResponseException.class, ErrorResponses::answer);
    config.routes.exception(Exception.class, ErrorResponses::answer);
    config.routes.after(
        context ->
            meters.counter("zeph.http.requests", "status", "" + context.statusCode()).increment());
    for (Route route : routes) {
      config.routes.addHttpHandler(
          HandlerType.findOrCreate(route.method()), route.path(), context -> serve(route, context));
    }
  }

  private void serve(Route route, Context context) {
    Caller caller = Caller.ANONYMOUS;
    if (!route.access().isOpen()) {
      caller = authenticator.authenticate(context, route.access());
      Map<String, String> names = new HashMap<>(context.pathParamMap());
      names.replaceAll((parameter, segment) -> PathSegments.nameIn(segment));
      route.access().check(caller, names);
    }
    route.handler().accept(new Call(context, authenticator, caller, settings.maxBodyBytes()));
    if (!route.method().equals("GET")) {
      LOG.info(
          "{} {} by {}", route.method(), SafeText.of(context.path()), SafeText.of(caller.name()));
    }
  }

  private ServerConnector connector(
      Server server, HttpConfiguration http, SslContextFactory.@Nullable Server tls) {
    http.setSendServerVersion(false);
    // Ids in paths may hold any character. Routes match the raw path, and PageRoutes checks file
    // names.
    http.setUriCompliance(
        UriCompliance.DEFAULT.with(
            "ids",
            UriCompliance.Violation.AMBIGUOUS_PATH_SEPARATOR,
            UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING,
            UriCompliance.Violation.AMBIGUOUS_PATH_SEGMENT,
            UriCompliance.Violation.SUSPICIOUS_PATH_CHARACTERS));
    if (tls != null) {
      // With one certificate there is no host to choose, and probes call by address.
      http.addCustomizer(new SecureRequestCustomizer(/* sniHostCheck= */ false));
    }
    ServerConnector connector = new ServerConnector(server, tls, new HttpConnectionFactory(http));
    connector.setHost(settings.host());
    connector.setPort(settings.port());
    connector.setShutdownIdleTimeout(100);
    return connector;
  }

  private static SslContextFactory.@Nullable Server tlsFactory(
      HttpSettings.@Nullable Certified files) {
    if (files == null) {
      return null;
    }
    SslContextFactory.Server factory = new SslContextFactory.Server();
    factory.setSslContext(Tls.server(files.certificate(), files.key()));
    return factory;
  }
}
