package io.zeph.cli.internal.http;

import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves a daemon's web page from the jar. Its files hold no data, so they need no token. */
public final class PageRoutes {
  private static final String OWN_FILES = "/io/zeph/cli/internal/web/";
  private static final String CHART_FILES = "/META-INF/resources/webjars/uplot/1.6.30/dist/";

  /** Has no separator, so that a name cannot leave its folder. */
  private static final Pattern FILE = Pattern.compile("[A-Za-z][-.A-Za-z]*\\.(js|css|svg)");

  private static final Map<String, String> TYPES =
      Map.of("js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

  private PageRoutes() {}

  /** The page in this folder of the resources, its files, and the routes that sign it in. */
  public static List<Route> of(String page) {
    Map<String, String> folders =
        Map.of(page, OWN_FILES + page + "/", "common", OWN_FILES + "common/", "uplot", CHART_FILES);
    List<Route> routes = new ArrayList<>(SessionRoutes.of());
    routes.add(
        Route.get(
            "/", Access.OPEN, call -> send(call, OWN_FILES + page + "/index.html", "text/html")));
    routes.add(Route.get("/assets/{folder}/{file}", Access.OPEN, call -> sendAsset(call, folders)));
    return routes;
  }

  /**
   * A link that signs one browser in, with the rights of the client's token. Its code works once,
   * so the browser's history holds nothing of value. The code is in the URL's fragment, which
   * browsers do not send.
   */
  public static String signInLink(ApiClient daemon) {
    return daemon.url()
        + "/#code="
        + daemon.send("POST", SessionRoutes.CODES, null).path("code").asText();
  }

  private static void sendAsset(Call call, Map<String, String> folders) {
    String folder = folders.get(call.path("folder"));
    Matcher file = FILE.matcher(call.path("file"));
    if (folder == null || !file.matches()) {
      throw noSuchFile();
    }
    send(call, folder + file.group(), Objects.requireNonNull(TYPES.get(file.group(1))));
  }

  private static void send(Call call, String resource, String type) {
    InputStream content = PageRoutes.class.getResourceAsStream(resource);
    if (content == null) {
      throw noSuchFile();
    }
    call.replyStream(type + "; charset=utf-8", content);
  }

  private static ApiException noSuchFile() {
    return new ApiException(ErrorCode.NOT_FOUND, "the page has no such file");
  }
}
