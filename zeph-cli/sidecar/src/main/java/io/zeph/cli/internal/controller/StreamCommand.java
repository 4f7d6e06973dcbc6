package io.zeph.cli.internal.controller;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.http.DefaultPorts;
import io.zeph.cli.internal.http.EndpointOptions;
import io.zeph.cli.internal.http.FormatOption;
import io.zeph.cli.internal.terminal.Terminal;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code zeph stream}. */
@Command(
    name = "stream",
    description = "Enrol an owner's streams, and hand their devices credentials.")
public final class StreamCommand {
  private final Terminal terminal;

  public StreamCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  static final class Handover {
    @Option(
        names = "--out",
        required = true,
        paramLabel = "FILE",
        description = "A new file for the device's credentials, which only you can read.")
    Path file = Path.of("");

    void save(Supplier<JsonNode> call) {
      SmallFiles.requireAbsent(file);
      SmallFiles.create(
          file, call.get().path("credentials").asText() + "\n", SmallFiles.Readers.OWNER);
    }
  }

  static final class Device {
    @Option(
        names = "--raw",
        split = ",",
        paramLabel = "ATTRIBUTE",
        description =
            "Also send these attributes' single readings, sealed. Default: the public ones.")
    @Nullable List<String> raw;

    @Option(names = "--per-event", description = "Send a record for each reading, not each tick.")
    boolean perEvent;

    @Option(
        names = "--legacy-sdk",
        description = "The device runs the 0.1.0 SDK, which cannot prove its counts.")
    boolean legacySdk;

    Bodies.@Nullable Device options() {
      return raw == null && !perEvent && !legacySdk
          ? null
          : new Bodies.Device(raw, perEvent, legacySdk);
    }
  }

  static final class Facts {
    @Option(
        names = "--metadata",
        paramLabel = "NAME=VALUE",
        description = "A public fact about the stream. Repeat it for more.")
    Map<String, String> values = new LinkedHashMap<>();
  }

  @Command(aliases = "enroll", description = "Enrol a stream, and save its device's credentials.")
  void enrol(
      @Mixin OwnerTarget.OfStream target,
      @Option(
              names = "--schema",
              required = true,
              paramLabel = "NAME",
              description = "A schema that the controller has.")
          String schema,
      @Option(
              names = "--policy",
              paramLabel = "FILE",
              description = "Default: everything is private.")
          @Nullable Path policy,
      @Mixin Facts facts,
      @Mixin Device device,
      @Mixin Handover handover) {
    Object body =
        new Bodies.NewStream(
            target.stream,
            schema,
            facts.values,
            policy == null ? null : PolicyCommand.read(policy, false),
            device.options());
    handover.save(() -> target.send(terminal, "POST", OwnerRoutes.STREAMS, body));
  }

  @Command(description = "List an owner's streams.")
  void list(@Mixin OwnerTarget target, @Mixin FormatOption format) {
    format.print(terminal, target.get(terminal, OwnerRoutes.STREAMS));
  }

  @Command(
      description = "Save the newest device's credentials again. Only one device may use them.")
  void credentials(@Mixin OwnerTarget.OfStream target, @Mixin Handover handover) {
    handover.save(() -> target.get(terminal, OwnerRoutes.CREDENTIALS));
  }

  @Command(
      name = "replace-device",
      description = "Give a stream a new master secret, from a border on.")
  void replaceDevice(
      @Mixin OwnerTarget.OfStream target,
      @Option(
              names = "--from",
              paramLabel = "TIME",
              description =
                  "A future time on a tick. Default: the next border of the policy's windows.")
          @Nullable String from,
      @Option(
              names = "--device-certificate",
              paramLabel = "FILE",
              description = "The new device's, in PEM. The credentials are then sealed to its key.")
          @Nullable Path certificate,
      @Mixin Device device,
      @Mixin Handover handover) {
    handover.save(
        () ->
            target.send(
                terminal,
                "POST",
                OwnerRoutes.DEVICES,
                new Bodies.NewDevice(
                    from,
                    device.options(),
                    certificate == null ? null : OwnerCommand.certificateIn(certificate).pem())));
  }

  @Command(
      description =
          "Move every device of a schema to its latest version. A repeat moves none twice.")
  void upgrade(
      @Option(
              names = "--schema",
              required = true,
              paramLabel = "NAME",
              description = "A schema that the controller has.")
          String schema,
      @Option(
              names = "--from",
              paramLabel = "TIME",
              description =
                  "A future time on a tick. Default: the next border of each policy's windows.")
          @Nullable String from,
      @Option(
              names = "--out",
              required = true,
              paramLabel = "FILE",
              description =
                  "A new file of JSON lines, with each device's credentials, which only you can"
                      + " read.")
          Path file,
      @Mixin EndpointOptions endpoint) {
    int count =
        new FleetUpgrade(endpoint.connect(terminal, DefaultPorts.CONTROLLER), from)
            .run(schema, file);
    terminal
        .progress()
        .note(
            count
                + " stream(s) have the latest version. Give their devices the credentials in "
                + file);
  }

  @Command(
      description =
          "End a stream's suspension after a restore. Check its policy and its device first.")
  void confirm(@Mixin OwnerTarget.OfStream target) {
    target.send(terminal, "POST", OwnerRoutes.CONFIRMATION, null);
  }

  @Command(name = "set-metadata", description = "Replace all of a stream's metadata.")
  void setMetadata(@Mixin OwnerTarget.OfStream target, @Mixin Facts facts) {
    target.send(terminal, "PUT", OwnerRoutes.METADATA, new Bodies.Metadata(facts.values));
  }

  @Command(description = "List the queries whose plans name a stream.")
  void queries(@Mixin OwnerTarget.OfStream target, @Mixin FormatOption format) {
    format.print(terminal, target.get(terminal, OwnerRoutes.QUERIES));
  }
}
