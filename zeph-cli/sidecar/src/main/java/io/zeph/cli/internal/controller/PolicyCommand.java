package io.zeph.cli.internal.controller;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.terminal.SafeText;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.shared.internal.text.TextFiles;
import java.nio.file.Path;
import java.util.StringJoiner;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code zeph policy}. */
@Command(
    name = "policy",
    description = "Show, change or withdraw what an owner allows for a stream.")
public final class PolicyCommand {
  private final Terminal terminal;

  public PolicyCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Command(description = "Print the policy in force, as YAML.")
  void show(@Mixin OwnerTarget.OfStream target) {
    JsonNode policy = target.get(terminal, OwnerRoutes.POLICY);
    report(policy);
    terminal
        .out()
        .println(
            SafeText.keeping(
                policy.path("yaml").asText().stripTrailing(), c -> c == '\n' || c == '\t'));
  }

  @Command(description = "Replace the policy. What it forbids is refused at once.")
  void set(
      @Mixin OwnerTarget.OfStream target,
      @Parameters(index = "2", paramLabel = "POLICY", description = "A YAML file.") Path file,
      @Option(names = "--backfill", description = "Let it cover earlier readings too.")
          boolean backfill) {
    report(target.send(terminal, "PUT", OwnerRoutes.POLICY, read(file, backfill)));
  }

  @Command(description = "Make every attribute private, at once.")
  void withdraw(@Mixin OwnerTarget.OfStream target) {
    report(target.send(terminal, "DELETE", OwnerRoutes.POLICY, null));
  }

  static Bodies.Policy read(Path file, boolean backfill) {
    return new Bodies.Policy(file.toString(), TextFiles.read(file), backfill);
  }

  private void report(JsonNode policy) {
    StringJoiner allowed = new StringJoiner(", ").setEmptyValue("nothing");
    for (JsonNode choice : policy.path("choices")) {
      allowed.add(choice.path("attribute").asText() + " as " + choice.path("kind").asText());
    }
    String backfill = policy.path("backfill").asBoolean() ? ", with backfill" : "";
    terminal
        .progress()
        .note("Allowed since " + policy.path("since").asText() + ": " + allowed + backfill);
  }
}
