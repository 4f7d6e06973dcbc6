package io.zeph.cli.internal.produce;

import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.input.InputOptions;
import io.zeph.cli.internal.input.InputReport;
import io.zeph.cli.internal.input.ReadingFeed;
import io.zeph.cli.internal.input.table.InputFile;
import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.cli.internal.terminal.Cleanup;
import io.zeph.cli.internal.terminal.CommandRunner;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.producer.Outcome;
import io.zeph.producer.ProducerBuilder;
import io.zeph.producer.ReadingRefusedException;
import io.zeph.producer.SensorIdentity;
import io.zeph.producer.ZephProducer;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.Durations;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** {@code zeph produce}. */
@Command(
    name = "produce",
    description = {
      "Encrypt one stream's readings, from CSV or JSON lines, and send them to Kafka.",
      "With --time-column, the rows must be in order of time. Without it, a reading counts when it"
          + " is read."
    })
public final class ProduceCommand implements Callable<Integer> {
  private static final String VARIABLES = "ZEPH_PRODUCE";
  private static final Duration SEND_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(3);
  private static final Instant END_OF_TIME = Instant.parse("9999-12-31T00:00:00Z");

  @Option(
      names = "--credentials",
      required = true,
      paramLabel = "FILE",
      description = "What the stream's controller issued.")
  Path credentialsFile = Path.of("");

  @ArgGroup(exclusive = false, heading = "For sealed credentials:%n")
  @Nullable SealOptions seal;

  @Option(
      names = "--state-dir",
      required = true,
      paramLabel = "DIR",
      description = "Keeps the stream's place and unsent records. Use the same one every time.")
  Path stateDirectory = Path.of("");

  @Option(names = "--input", paramLabel = "FILE", description = "The readings. Default: stdin.")
  @Nullable Path input;

  @Option(names = "--bootstrap-server", paramLabel = "HOST:PORT", description = "The Kafka broker.")
  @Nullable String bootstrapServer;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description =
          "YAML with Kafka client properties under the key kafka. "
              + VARIABLES
              + "_KAFKA_* variables win over it.")
  @Nullable Path config;

  @Mixin InputOptions options = new InputOptions();

  @Option(
      names = "--from",
      paramLabel = "TIME",
      converter = Time.class,
      description = "With --time-column: start here, so that the first window is whole.")
  @Nullable Instant from;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      converter = Time.class,
      description =
          "With --time-column: close every tick before this time, so that the last window is"
              + " whole.")
  @Nullable Instant until;

  @Option(
      names = "--keep-running",
      paramLabel = "DURATION",
      converter = Span.class,
      description =
          "Without --time-column: go on closing ticks for this long after the input ends.")
  Duration keepRunning = Duration.ZERO;

  @ArgGroup(exclusive = false, heading = "To sign readings for proved functions:%n")
  @Nullable SensorOptions sensor;

  private final Terminal terminal;

  public ProduceCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws InterruptedException {
    requireConsistentOptions();
    ProducerBuilder builder = builder();
    Credentials credentials = readCredentials();
    Schema schema = SchemaParser.parse(credentialsFile + " (its schema)", credentials.schemaYaml());
    SensorIdentity signer = sensor == null ? null : sensor.read();
    InputFile file = InputFile.of(Path.of("-").equals(input) ? null : input, options.encoding());
    ReadingFeed feed = new ReadingFeed(file, options, schema, terminal::warn);
    try (Cleanup cleanup = new Cleanup()) {
      feed.check(
          () -> cleanup.tempDirectory("zeph-produce-"),
          hasTimes()
              ? beforeUntil(new DryRun(schema, credentials.fromTick(), from))
              : (time, reading, clamped) -> {});
      send(
          feed,
          cleanup.open(
              () ->
                  signer == null
                      ? builder.open(credentials.toText())
                      : builder.open(credentials.toText(), signer)));
    }
    return CommandRunner.DONE;
  }

  private void send(ReadingFeed feed, ZephProducer producer) throws InterruptedException {
    Upload upload = new Upload(producer, hasTimes(), terminal.progress());
    terminal.progress().step("Sending readings of " + producer.streamId());
    advance(producer, "--from", from);
    InputReport report;
    try {
      report = feed.forEach(beforeUntil(upload));
      advance(producer, "--until", until);
    } catch (ZephException e) {
      if (upload.accepted() > 0) {
        terminal.warn("the first " + upload.accepted() + " readings count; do not send them again");
      }
      throw e;
    }
    Thread.sleep(keepRunning.toMillis());
    upload.awaitDelivery(SEND_TIMEOUT);
    if (upload.withoutValue() > 0) {
      terminal.warn(
          "sent " + InputReport.counted(upload.withoutValue(), "reading") + " without a value");
    }
    terminal.progress().clear();
    terminal.out().println(upload.summary(report));
  }

  private boolean hasTimes() {
    return !options.timeColumns().isEmpty();
  }

  private ReadingFeed.Visitor beforeUntil(ReadingFeed.Visitor visitor) {
    long end = until == null ? Long.MAX_VALUE : until.toEpochMilli();
    return (time, reading, clamped) -> {
      if (time >= end) {
        throw InvalidRowException.withAdvice("the reading's time is not before --until");
      }
      visitor.visit(time, reading, clamped);
    };
  }

  private static void advance(ZephProducer producer, String option, @Nullable Instant time) {
    try {
      if (time != null) {
        producer.advanceTo(time);
      }
    } catch (ReadingRefusedException e) {
      if (e.outcome() == Outcome.OUTBOX_FULL) {
        throw e;
      }
      throw new InvalidInputException(
          option + " is before the credentials' validity or in the future");
    }
  }

  private void requireConsistentOptions() {
    if (!hasTimes() && (from != null || until != null || options.needsTimeColumn())) {
      throw new InvalidInputException(
          "--from, --until, --time-format, --time-marks, --repeated-hour and --duplicates need"
              + " --time-column");
    }
    if (hasTimes() && !keepRunning.isZero()) {
      throw new InvalidInputException("with --time-column, use --until instead of --keep-running");
    }
    if (until != null && until.isAfter(Instant.now())) {
      throw new InvalidInputException("--until is in the future, and a closed tick never reopens");
    }
  }

  private Credentials readCredentials() {
    String text = SmallFiles.read(credentialsFile);
    UnaryOperator<String> opener = seal == null ? UnaryOperator.identity() : seal.opener();
    try {
      return Credentials.fromText(opener.apply(text));
    } catch (InvalidInputException e) {
      throw new InvalidInputException(credentialsFile + ": " + e.getMessage());
    }
  }

  private ProducerBuilder builder() {
    ProducerBuilder builder =
        ZephProducer.builder(stateDirectory)
            .kafkaProperties(
                Settings.kafkaOf(bootstrapServer, config, VARIABLES, terminal.environment()))
            .maxBlock(SEND_TIMEOUT)
            .closeTimeout(CLOSE_TIMEOUT);
    return hasTimes() ? builder.eventTime() : builder;
  }

  private static final class Time implements ITypeConverter<Instant> {
    @Override
    public Instant convert(String text) {
      try {
        Instant time = Instant.parse(text);
        if (!time.isBefore(Instant.EPOCH) && time.isBefore(END_OF_TIME)) {
          return time;
        }
      } catch (DateTimeException e) {
        // Reported below.
      }
      throw new TypeConversionException("write a time from 1970 on, such as 2024-03-01T00:00:00Z");
    }
  }

  private static final class Span implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      return Duration.ofMillis(
          Durations.parse(text)
              .orElseThrow(
                  () ->
                      new TypeConversionException(
                          "write a duration such as " + Durations.EXAMPLES)));
    }
  }
}
