package io.zeph.tests.browser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, used as a person would: by what a page says. Every step waits for it. */
final class Browser implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final int MAX_TABS = 40;

  private static final String BROKEN_WORDS =
      """
      const broken = [];
      const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) {
        for (const word of texts.currentNode.data.matchAll(/\\b[A-Za-z]{2,20}\\b/g)) {
          const range = new Range();
          range.setStart(texts.currentNode, word.index);
          range.setEnd(texts.currentNode, word.index + word[0].length);
          if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
        }
      }
      return broken;
      """;

  private final ChromeDriver driver;
  private final Path downloads;

  Browser(Path downloads) {
    this.downloads = downloads;
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(chromium().orElseThrow())
            .setExperimentalOption(
                "prefs", Map.of("download.default_directory", downloads.toString()))
            .addArguments(
                "--headless",
                "--window-size=1280,900",
                "--disable-gpu",
                "--disable-dev-shm-usage",
                "--disable-quic",
                "--disable-background-networking",
                "--disable-component-update");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(onPath("chromedriver").orElseThrow())
                .build(),
            options);
  }

  static void assumeAvailable() {
    String obstacle =
        !Boolean.getBoolean("zeph.browser")
            ? "they run with -Pbrowser"
            : chromium().isEmpty() || onPath("chromedriver").isEmpty()
                ? "they need chromium and chromedriver on the PATH"
                : null;
    if (obstacle != null) {
      System.err.println("Skipping the browser tests: " + obstacle);
    }
    assumeTrue(obstacle == null, obstacle);
  }

  ChromeDriver driver() {
    return driver;
  }

  void open(String url) {
    driver.get("about:blank");
    driver.get(url);
  }

  void eventually(ThrowingRunnable assertion) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(200))
        .atMost(PATIENCE)
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .untilAsserted(assertion);
  }

  WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  void sees(String selector, String... texts) {
    eventually(() -> assertThat(find(selector).getText()).contains(texts));
  }

  /** Clicks the button, link or label that is named so, in the dialog if one is open. */
  void click(String name) {
    eventually(
        () -> {
          String scope =
              driver.findElements(By.cssSelector("dialog")).isEmpty() ? "body" : "dialog";
          Optional<WebElement> control =
              find(scope).findElements(By.cssSelector("a, button:enabled, label strong")).stream()
                  .filter(each -> name.equals(nameOf(each)))
                  .findFirst();
          assertThat(control).as(name).isPresent();
          // The driver would not scroll to a control that lies behind a dialog's buttons.
          driver.executeScript(
              "arguments[0].scrollIntoView({block: 'center'})", control.orElseThrow());
          control.orElseThrow().click();
        });
  }

  void type(String selector, CharSequence... keys) {
    eventually(() -> find(selector).sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE));
    find(selector).sendKeys(keys);
  }

  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  void tabTo(String name) {
    for (int i = 0; i < MAX_TABS && !name.equals(focused()); i++) {
      press(Keys.TAB);
    }
    assertThat(focused()).isEqualTo(name);
  }

  String focused() {
    return driver.switchTo().activeElement().getAccessibleName();
  }

  String downloaded(String extension) throws IOException {
    List<Path> files = new ArrayList<>();
    eventually(
        () -> {
          try (Stream<Path> all = Files.list(downloads)) {
            all.filter(file -> file.toString().endsWith(extension)).forEach(files::add);
          }
          assertThat(files).isNotEmpty();
        });
    String text = Files.readString(files.get(0));
    Files.delete(files.get(0));
    return text;
  }

  /** Makes the daemon look unreachable, or reachable again. */
  void setOffline(boolean offline) {
    driver.executeCdpCommand("Network.enable", Map.of());
    driver.executeCdpCommand(
        "Network.setBlockedURLs", Map.of("urls", offline ? List.of("*/v1/*") : List.of()));
  }

  /** Nothing sticks out at the side, in a dialog either. */
  void assertFitsAPhone() {
    onAPhone(this::assertNothingSticksOut);
  }

  /** Also, no ordinary word is broken across lines. */
  void assertReadsWellOnAPhone() {
    onAPhone(
        () -> {
          assertNothingSticksOut();
          assertThat((List<?>) driver.executeScript(BROKEN_WORDS)).isEmpty();
        });
  }

  void onAPhone(Runnable steps) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", 360, "height", 740, "deviceScaleFactor", 1, "mobile", false));
    try {
      steps.run();
    } finally {
      driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
    }
  }

  /** Whether an element is on the screen, with nothing in front of it. */
  boolean isInSight(WebElement element) {
    return Boolean.TRUE.equals(
        driver.executeScript(
            """
            const box = arguments[0].getBoundingClientRect();
            return arguments[0].contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
            """,
            element));
  }

  /** The empty name goes back to the machine's zone. */
  void setTimeZone(String zone) {
    driver.executeCdpCommand("Emulation.setTimezoneOverride", Map.of("timezoneId", zone));
  }

  /** Lets the page's next change reach the daemon, and drops the answer. */
  void loseNextReply() {
    driver.executeScript(
        """
        const real = fetch;
        window.fetch = async (url, options) => {
          const response = await real(url, options);
          if (options.method === "GET") return response;
          window.fetch = real;
          throw new TypeError("lost");
        };
        """);
  }

  private void assertNothingSticksOut() {
    String overhang =
        "return Math.max(...[...document.querySelectorAll('html, dialog')].map(e => e.scrollWidth -"
            + " e.clientWidth))";
    eventually(() -> assertThat((Long) driver.executeScript(overhang)).isZero());
  }

  /** Exceptions and breaches of the content security policy, since the last call. */
  List<String> errors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .filter(message -> !message.contains("Failed to load resource"))
        .toList();
  }

  @Override
  public void close() {
    driver.quit();
  }

  private static String nameOf(WebElement control) {
    return Objects.requireNonNullElseGet(control.getDomAttribute("aria-label"), control::getText);
  }

  private static Optional<File> chromium() {
    return onPath("chromium").or(() -> onPath("chromium-browser"));
  }

  private static Optional<File> onPath(String program) {
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .map(folder -> new File(folder, program))
        .filter(File::canExecute)
        .findFirst();
  }
}
