package io.zeph.tests.browser;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.cli.internal.demo.LiveDemo;
import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.Caller;
import io.zeph.cli.internal.http.PageRoutes;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A browser, and the fleet of {@code zeph demo --serve} for it to look at. */
@Timeout(240)
@ExtendWith(OnDemo.Start.class)
abstract class OnDemo {
  static final String MARKUP = "<img src=x onerror=alert(1)>";

  static Path folder;
  static LocalDeployment deployment;
  static LiveDemo demo;
  static Browser browser;

  /** Starts them for the outermost test class, and stops them after it. */
  static final class Start implements BeforeAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
      Browser.assumeAvailable();
      ExtensionContext.Store store = context.getStore(ExtensionContext.Namespace.GLOBAL);
      if (store.get(Start.class) != null) {
        return;
      }
      folder = Files.createTempDirectory("zeph-pages");
      Daemon daemon = new Daemon();
      AutoCloseable stop =
          () -> {
            daemon.close();
            Utils.delete(folder.toFile());
          };
      store.put(Start.class, stop);
      DeploymentFolder files =
          DeploymentFolder.create(folder.resolve("demo"), "demo", null)
              .addTrustees(List.of("notary"));
      deployment = daemon.open(() -> LocalDeployment.start(files, UnaryOperator.identity()));
      demo = LiveDemo.start(daemon, deployment, 0, 0);
      browser = daemon.parts().add(new Browser(Files.createDirectory(folder.resolve("downloads"))));
    }
  }

  @BeforeEach
  void forgetSessions() {
    browser.driver().get("about:blank");
    browser.driver().executeCdpCommand("Network.clearBrowserCookies", Map.of());
  }

  @AfterEach
  void pagesRaisedNoError() {
    assertThat(browser.errors()).isEmpty();
  }

  /**
   * Enrols an owner with markup in every name, and returns the schema's.
   *
   * @param option what the owner chooses for the one attribute, or null to keep it private
   */
  static String enrolWithHostileNames(String prefix, String option) {
    String schema = prefix + MARKUP;
    deployment.registerSchema(
        "schema",
        """
        name: "%1$s"
        tick: 1s
        metadataAttributes: [{name: site, type: string}]
        streamAttributes: [{name: "`%2$s", type: boolean, description: "<b>bold</b>"}]
        streamPolicyOptions: [{name: all, option: aggregate, clients: [10], window: [1s]}]
        """
            .formatted(schema, MARKUP));
    Enrolment stream =
        Enrolment.of(schema + "/?#", "../" + schema, schema)
            .withMetadata(Map.of("site", "=" + MARKUP));
    if (option != null) {
      String policy = "privacyPolicy: {\"`%s\": {option: %s, clients: 10, window: 1s}}";
      stream = stream.withPolicy(PolicyText.of("policy", policy.formatted(MARKUP, option)));
    }
    deployment.enrol(deployment.controller(), List.of(stream));
    return schema;
  }

  static void openAsOwner(String owner) {
    String token = token(demo.privacy(), new Caller(owner, Set.of(), owner));
    browser.open(PageRoutes.signInLink(new ApiClient(demo.privacy().url(), token, null)));
  }

  static String token(LiveDemo.Site site, Caller caller) {
    return site.tokens().create(caller, new SecureRandom());
  }
}
