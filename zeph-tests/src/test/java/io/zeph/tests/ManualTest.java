package io.zeph.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.runtime.Rejection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the manual's links and its lists of reasons in step with the code. */
class ManualTest {
  private static final Path ROOT = Path.of("..");
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]+))?\\)");

  @Test
  void everyLink_leadsToAFileAndAHeading() throws IOException {
    List<Path> pages = new ArrayList<>(manual());
    Stream.of("README.md", "CONTRIBUTING.md", "CHANGELOG.md")
        .map(ROOT::resolve)
        .forEach(pages::add);
    List<String> broken = new ArrayList<>();
    for (Path page : pages) {
      for (Matcher link = LINK.matcher(Files.readString(page)); link.find(); ) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        if (!Files.exists(target)
            || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
          broken.add(page.getFileName() + " " + link.group());
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void readme_linksEveryPage() throws IOException {
    assertThat(Files.readString(ROOT.resolve("README.md")))
        .contains(manual().stream().map(page -> "(docs/" + page.getFileName() + ")").toList());
  }

  @Test
  void troubleshooting_hasEveryReason() throws IOException {
    List<String> codes =
        Stream.<Enum<?>>concat(Stream.of(Withheld.values()), Stream.of(Rejection.values()))
            .filter(reason -> reason != Withheld.UNKNOWN)
            .map(reason -> "`" + reason.name().toLowerCase(Locale.ROOT) + "`")
            .toList();
    assertThat(Files.readString(ROOT.resolve("docs/troubleshooting.md"))).contains(codes);
  }

  private static List<Path> manual() throws IOException {
    try (Stream<Path> files = Files.list(ROOT.resolve("docs"))) {
      return files.filter(file -> file.toString().endsWith(".md")).toList();
    }
  }

  private static List<String> anchors(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.startsWith("#"))
        .map(
            line ->
                line.replaceAll("[^\\w -]", "").strip().replace(' ', '-').toLowerCase(Locale.ROOT))
        .toList();
  }
}
