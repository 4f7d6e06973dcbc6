package io.zeph.cli.internal.history;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.http.FormatOption;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Suggestions;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code zeph retention}. */
@Command(
    name = "retention",
    description = "Roll up or delete a stream's history, now or as it ages.")
public final class RetentionCommand {
  private final Terminal terminal;
  private final ReplayFolders folders;

  public RetentionCommand(Terminal terminal, ReplayFolders folders) {
    this.terminal = terminal;
    this.folders = folders;
  }

  static final class OfStream {
    @Parameters(index = "0", paramLabel = "OWNER", description = "The owner's id.")
    String owner = "";

    @Parameters(index = "1", paramLabel = "STREAM", description = "The stream's id.")
    String stream = "";

    @Mixin ControllerOptions controller = new ControllerOptions();
  }

  static final class Range {
    @Option(
        names = "--from",
        required = true,
        paramLabel = "TIME",
        description = "UTC, unless it has an offset.")
    String from = "";

    @Option(names = "--until", required = true, paramLabel = "TIME", description = "Exclusive.")
    String until = "";
  }

  static final class Consent {
    @Option(names = "--yes", description = "Confirm.")
    boolean given;

    void require(String act) {
      if (!given) {
        throw new InvalidInputException(act + " cannot be undone; add --yes to do it");
      }
    }
  }

  @Command(description = "Show how a stream's history ages. Empty ages stand for never.")
  void show(@Mixin OfStream target, @Mixin FormatOption format) {
    print(format, run(target, Operation.RETENTION, null));
  }

  @Command(
      description = "Replace how a stream's history ages. With no options, it is kept for ever.")
  void set(
      @Mixin OfStream target,
      @Option(names = "--roll-up-after", paramLabel = "AGE", description = "Such as 90d.")
          @Nullable String rollUpAfter,
      @Option(
              names = "--resolution",
              paramLabel = "DURATION",
              description = "What roll-up leaves, such as 1h.")
          @Nullable String resolution,
      @Option(names = "--delete-after", paramLabel = "AGE", description = "Such as 730d.")
          @Nullable String deleteAfter,
      @Mixin Consent consent,
      @Mixin FormatOption format) {
    if (rollUpAfter != null || deleteAfter != null) {
      consent.require("the rule applies at once to all that is old enough, which");
    }
    print(
        format,
        run(
            target,
            Operation.SET_RETENTION,
            new HistoryBodies.Ages(rollUpAfter, resolution, deleteAfter)));
  }

  @Command(
      name = "roll-up",
      description = "Keep only the sums of a resolution's windows in a range.")
  void rollUp(
      @Mixin OfStream target,
      @Mixin Range range,
      @Option(
              names = "--resolution",
              required = true,
              paramLabel = "DURATION",
              description = "Such as 1h.")
          String resolution,
      @Mixin Consent consent) {
    consent.require("a roll-up");
    run(target, Operation.ROLL_UP, new HistoryBodies.RollUp(range.from, range.until, resolution));
  }

  @Command(description = "Delete a range of the past.")
  void delete(@Mixin OfStream target, @Mixin Range range, @Mixin Consent consent) {
    consent.require("deleting");
    run(target, Operation.DELETE, new HistoryBodies.Range(range.from, range.until));
  }

  @Command(
      name = "delete-stream",
      description = "Delete all of a stream's history, its grants and its keys, for good.")
  void deleteStream(@Mixin OfStream target, @Mixin Consent consent) {
    consent.require("deleting " + Suggestions.quote(target.stream));
    run(target, Operation.DELETE_STREAM, null);
  }

  private <B> JsonNode run(OfStream target, Operation<B> operation, @Nullable B body) {
    return target.controller.run(terminal, folders, operation, target.owner, target.stream, body);
  }

  private void print(FormatOption format, JsonNode rule) {
    format.print(
        terminal,
        ApiJson.MAPPER.createArrayNode().add(rule),
        List.of("roll_up_after", "resolution", "delete_after"));
  }
}
