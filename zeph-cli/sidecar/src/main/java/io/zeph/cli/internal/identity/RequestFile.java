package io.zeph.cli.internal.identity;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.http.Batch;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.shared.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Signs a file of requests, in JSON lines, with memory that does not grow with its length. */
final class RequestFile {
  private static final ObjectReader LINES =
      ApiJson.MAPPER.reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private record Line(int number, String name, String request) {}

  private record Result(String name, @Nullable String certificate, Batch.@Nullable Failure error) {}

  private final IssuerFolder issuer;
  private final Role role;
  private final Duration life;
  private final Terminal terminal;
  private int signed;
  private int refused;
  private String firstRefusal = "";

  RequestFile(IssuerFolder issuer, Role role, Duration life, Terminal terminal) {
    this.issuer = issuer;
    this.role = role;
    this.life = life;
    this.terminal = terminal;
  }

  /** Prints a result for each request, and then fails if any was refused. */
  void sign(Path file) {
    List<Line> lines = new ArrayList<>();
    try (JsonParser json = LINES.createParser(Files.newInputStream(file))) {
      while (json.nextToken() != null) {
        lines.add(read(json, file));
        if (lines.size() == Batch.MAX_ITEMS) {
          answer(lines);
        }
      }
    } catch (JsonProcessingException e) {
      int line = e.getLocation() == null ? 1 : e.getLocation().getLineNr();
      throw new InvalidInputException(file.toString(), line, "this is not JSON in UTF-8");
    } catch (IOException e) {
      throw new InvalidInputException(file + ": " + SmallFiles.describe(e));
    }
    answer(lines);
    if (refused > 0) {
      throw new InvalidInputException(
          "%s: %d of %d requests were refused, the first on line %s"
              .formatted(file, refused, refused + signed, firstRefusal));
    }
    terminal.progress().note("Certified " + signed + " request(s).");
  }

  private static Line read(JsonParser json, Path file) throws IOException {
    int number = json.currentTokenLocation().getLineNr();
    JsonNode line = json.isExpectedStartObjectToken() ? LINES.readTree(json) : null;
    if (line == null || !line.path("name").isTextual() || !line.path("request").isTextual()) {
      throw new InvalidInputException(
          file.toString(), number, "expected an object with the texts name and request");
    }
    return new Line(number, line.path("name").asText(), line.path("request").asText());
  }

  private void answer(List<Line> lines) {
    List<Result> results = issuer.together(() -> lines.stream().map(this::answer).toList());
    results.forEach(result -> terminal.out().println(ApiJson.write(result)));
    lines.clear();
  }

  private Result answer(Line line) {
    IssuerApi.Answer answer =
        IssuerApi.Answer.of(() -> issuer.issueOnce(line.request(), role, line.name(), life));
    Batch.Failure error = answer.error();
    if (error == null) {
      signed++;
    } else if (refused++ == 0) {
      firstRefusal = line.number() + ": " + error.message();
    }
    return new Result(line.name(), answer.certificate(), error);
  }
}
