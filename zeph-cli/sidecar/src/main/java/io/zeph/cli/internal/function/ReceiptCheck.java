package io.zeph.cli.internal.function;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.terminal.SafeText;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.proved.FunctionPeriod;
import io.zeph.shared.internal.proved.ProofReceipt;
import io.zeph.shared.internal.proved.Setups;
import io.zeph.shared.internal.schema.ProvedFunction;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code zeph function verify}. */
final class ReceiptCheck {
  @Option(
      names = "--issuer",
      required = true,
      paramLabel = "FILE",
      description = "The issuer's certificate.")
  Path issuer = Path.of("");

  @Option(
      names = "--revocations",
      paramLabel = "FILE",
      description = "The issuer's revocation list.")
  @Nullable Path revocations;

  @Option(
      names = "--setups",
      paramLabel = "FOLDER",
      description = "From zeph issuer setup, for a function that needs one.")
  @Nullable Path setups;

  @Parameters(arity = "1..*", paramLabel = "RECEIPT", description = "From zeph function receipts.")
  List<Path> files = new ArrayList<>();

  /** Stops at the first receipt that fails, and prints nothing of it. */
  void run(Terminal terminal) {
    Trust pinned = SmallFiles.parse(issuer, pem -> Trust.of(Pem.decodeCertificate(pem)));
    Trust trust =
        revocations == null ? pinned : SmallFiles.parse(revocations, pinned::withRevocations);
    Setups keys = new Setups(setups, terminal::warn);
    String separator = "";
    for (Path file : files) {
      ProofReceipt receipt = read(file);
      try {
        receipt.verify(trust, keys);
      } catch (InvalidInputException e) {
        throw new InvalidInputException(file + ": " + e.getMessage());
      }
      terminal.out().print(separator);
      facts(file, receipt)
          .forEach((name, value) -> terminal.out().println(SafeText.of(name + ": " + value)));
      terminal.out().flush();
      separator = System.lineSeparator();
    }
  }

  private static ProofReceipt read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      // What lies beyond makes it malformed.
      return ProofReceipt.FORMAT.decode(
          in.readNBytes(Topics.MAX_MESSAGE_BYTES + 1),
          problem -> new InvalidInputException(file + ": " + problem));
    } catch (IOException e) {
      throw new InvalidInputException(file + ": " + SmallFiles.describe(e));
    }
  }

  private static Map<String, Object> facts(Path file, ProofReceipt receipt) {
    FunctionPeriod period = receipt.period();
    ProvedFunction function = period.shape().function();
    Map<String, Object> facts = new LinkedHashMap<>();
    facts.put("valid", file);
    facts.put("deployment", period.deployment());
    facts.put("stream", period.stream());
    facts.put("signed by", Trust.parseUnverified(receipt.owner()).name());
    facts.put("accepted by", Trust.parseUnverified(receipt.service()).name());
    facts.put(
        "window",
        Instant.ofEpochMilli(period.window().start())
            + " to "
            + Instant.ofEpochMilli(period.window().end()));
    facts.put("zone", period.zone());
    facts.put("function", function.name() + " " + function.hash().hex());
    function
        .parameters()
        .forEach(
            (name, values) ->
                facts.put("parameter " + name, values.size() == 1 ? values.get(0) : values));
    List<Program.Output> outputs = period.shape().program().outputs();
    for (int i = 0; i < outputs.size(); i++) {
      facts.put("output " + outputs.get(i).name(), receipt.outputs().get(i));
    }
    return facts;
  }
}
