package io.zeph.controller;

import io.zeph.controller.internal.ControllerRuntime;
import io.zeph.controller.internal.Registry;
import io.zeph.party.internal.kafka.KafkaShell;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Enrols, renews and lists owners and devices in bulk. Thread-safe.
 *
 * <p>A batch has a result for each item, in order, and one that is refused stops no other. A
 * repeated item creates nothing twice, so a call that fails as those of {@link PrivacyController}
 * do can simply be made again.
 */
public final class FleetControl {
  /** No window is answered during a commit, so a batch takes many short ones. */
  private static final int ITEMS_PER_COMMIT = 200;

  /**
   * A stream to enrol, and its device.
   *
   * @param certificate the device's, in PEM, with the role {@code device} and the stream's id as
   *     its name
   */
  public record NewDevice(Enrolment enrolment, String certificate) {}

  /**
   * An owner's keys on this controller.
   *
   * @param request for the issuer, in PEM; always the same for one owner
   * @param certified whether the owner has a valid certificate
   */
  public record OwnerKeys(String request, boolean certified) {}

  private final Supplier<ControllerRuntime> host;
  private final Supplier<KafkaShell> shell;
  private final Clock clock;

  FleetControl(Supplier<ControllerRuntime> host, Supplier<KafkaShell> shell, Clock clock) {
    this.host = host;
    this.shell = shell;
    this.clock = clock;
  }

  /** Makes keys for those of the owners that have none. */
  public List<FleetResult<OwnerKeys>> addOwners(List<String> names) {
    return each(names, (registry, name) -> registry.batchItems().addOwner(name));
  }

  /**
   * Installs certificates, each for the owner that it names, unless the owner has a valid one that
   * lasts as long.
   *
   * @param certificates in PEM
   * @return when each owner's certificate expires
   */
  public List<FleetResult<Instant>> installCertificates(List<String> certificates) {
    return each(certificates, (registry, pem) -> registry.batchItems().certify(pem));
  }

  /** Enrols streams, and seals each one's credentials to its device. */
  public List<FleetResult<DeviceCredentials>> enrol(List<NewDevice> devices, DeviceMakers makers) {
    return each(devices, (registry, device) -> registry.batchItems().enrol(device, makers.pinned));
  }

  /**
   * Gives devices that have an older version of their schema new credentials, from a border on.
   * Each keeps its options. One that has the latest version gets its present credentials again.
   *
   * @param border a future instant on a tick; null for the next border of each policy's windows
   * @param sealedOnly whether to refuse a device without a key, whose credentials would be secret
   */
  public List<FleetResult<DeviceCredentials>> upgrade(
      List<String> streams, @Nullable Instant border, boolean sealedOnly, DeviceMakers makers) {
    return each(
        streams,
        (registry, id) -> registry.batchItems().upgrade(id, border, sealedOnly, makers.pinned));
  }

  /** As {@link PrivacyController#replaceDevice}, with credentials sealed to the new device. */
  public FleetResult<DeviceCredentials> replaceDevice(
      String stream,
      @Nullable Instant border,
      @Nullable DeviceOptions options,
      String certificate,
      DeviceMakers makers) {
    return each(
            List.of(stream),
            (registry, id) ->
                registry.batchItems().replace(id, border, options, certificate, makers.pinned))
        .get(0);
  }

  /** At most {@code limit} owners whose names come after one, in order. Start with "". */
  public List<OwnerInfo> owners(String after, int limit) {
    return host.get().inspect(clock.millis(), views -> views.ownersAfter(after, limit));
  }

  /** The same for all owners' streams, by id. */
  public List<StreamInfo> streams(String after, int limit) {
    return host.get().inspect(clock.millis(), views -> views.streamsAfter(after, limit));
  }

  /**
   * The same for the certificates that have under a third of their life left and are not revoked,
   * in PEM by owner.
   */
  public NavigableMap<String, String> certificatesToRenew(String after, int limit) {
    return host.get().inspect(clock.millis(), views -> views.certificatesToRenew(after, limit));
  }

  private <I, R> List<R> each(List<I> items, BiFunction<Registry, I, R> step) {
    List<R> results = new ArrayList<>();
    for (int from = 0; from < items.size(); from += ITEMS_PER_COMMIT) {
      List<I> part = items.subList(from, Math.min(items.size(), from + ITEMS_PER_COMMIT));
      results.addAll(
          host.get()
              .change(
                  clock.millis(),
                  registry -> part.stream().map(item -> step.apply(registry, item)).toList()));
    }
    shell.get().awaitOutbox();
    return results;
  }
}
