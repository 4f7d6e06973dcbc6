package io.zeph.cli.internal.recipient;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.output.OutputFormat;
import io.zeph.cli.internal.output.RowPrinter;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.server.Recipient;
import io.zeph.server.Result;
import io.zeph.shared.InvalidInputException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code zeph recipient}. */
@Command(
    name = "recipient",
    description = "Name a recipient's key, and open the rows that are sealed for it.")
public final class RecipientCommand {
  private final Terminal terminal;

  public RecipientCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Command(description = "Print the public key, for a policy's recipient and a query's RECIPIENT.")
  void show(
      @Parameters(paramLabel = "KEY", description = "A file from zeph key create.") Path key) {
    terminal.out().println(Recipient.ofKeyFile(key).publicKey());
  }

  @Command(
      description =
          "Open JSON rows, one on each line, as a results topic holds them. Rows that are not"
              + " sealed pass unchanged.")
  void open(
      @Parameters(index = "0", paramLabel = "KEY", description = "The recipient's key file.")
          Path key,
      @Parameters(
              index = "1",
              arity = "0..1",
              paramLabel = "FILE",
              description = "The rows. Default: standard input.")
          @Nullable Path file,
      @Option(
              names = "--skip-others",
              description = "Pass over rows that are sealed for another recipient.")
          boolean skipOthers) {
    Recipient recipient = Recipient.ofKeyFile(key);
    String source = file == null ? "standard input" : file.toString();
    try (BufferedReader lines =
            new BufferedReader(
                new InputStreamReader(
                    file == null ? System.in : Files.newInputStream(file),
                    StandardCharsets.UTF_8.newDecoder()));
        RowPrinter printer = RowPrinter.create(OutputFormat.JSONL, List.of(), terminal.out())) {
      long number = 0;
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        number++;
        if (line.isBlank()) {
          continue;
        }
        try {
          print(recipient.open(line.getBytes(StandardCharsets.UTF_8)), skipOthers, printer);
        } catch (InvalidInputException e) {
          throw new InvalidInputException(source + ":" + number + ": " + e.getMessage());
        }
      }
    } catch (IOException e) {
      throw new InvalidInputException(source + ": " + SmallFiles.describe(e));
    }
  }

  private static void print(Optional<Result> row, boolean skipOthers, RowPrinter printer) {
    if (row.isPresent()) {
      printer.print(row.get().json().getBytes(StandardCharsets.UTF_8));
      printer.flush();
    } else if (!skipOthers) {
      throw new InvalidInputException(
          "this key does not open the row; --skip-others passes over such rows");
    }
  }
}
