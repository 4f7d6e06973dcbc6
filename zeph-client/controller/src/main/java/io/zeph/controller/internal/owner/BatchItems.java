package io.zeph.controller.internal.owner;

import io.zeph.controller.DeviceCredentials;
import io.zeph.controller.DeviceOptions;
import io.zeph.controller.Enrolment;
import io.zeph.controller.FleetControl;
import io.zeph.controller.FleetResult;
import io.zeph.controller.FleetResult.Reason;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PemInput;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.SealedCredentials;
import io.zeph.shared.internal.text.Suggestions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The items of {@link FleetControl}'s batches. Each can be repeated, and one that is refused has
 * written nothing, so its transaction goes on.
 */
public final class BatchItems {
  private interface Step<T> {
    FleetResult<T> run() throws UntrustedException;
  }

  private final OwnerRegistry registry;
  private final PartyContext context;
  private final OwnerStore owners;
  private final DeviceKeys keys;

  BatchItems(OwnerRegistry registry) {
    this.registry = registry;
    this.context = registry.context;
    this.owners = registry.owners;
    this.keys = new DeviceKeys(context);
  }

  public FleetResult<FleetControl.OwnerKeys> addOwner(String name) {
    return attempt(
        () -> owners.find(name),
        () -> {
          String request =
              owners
                  .find(name)
                  .map(HostedOwner::certificateRequest)
                  .orElseGet(() -> registry.createOwners(List.of(name)).get(name));
          return new FleetResult.Done<>(
              new FleetControl.OwnerKeys(request, owners.owner(name).isCertified(context)));
        });
  }

  public FleetResult<Instant> certify(String pem) {
    return attempt(
        Optional::empty,
        () -> {
          Bytes der = PemInput.certificate("the certificate", pem);
          Identity claimed = PemInput.reading("the certificate", () -> Trust.parseUnverified(der));
          HostedOwner owner = owners.find(claimed.name()).orElse(null);
          if (owner == null) {
            return missing("owner", claimed.name());
          }
          // Certificates are public, so anybody could otherwise bring back one that soon expires.
          if (owner.isCertified(context)
              && owner.certifiedUntil() >= claimed.notAfter().toEpochMilli()) {
            registry.requireCertifies(der, owner);
          } else {
            registry.installCertificates(Map.of(owner.name(), der));
          }
          return new FleetResult.Done<>(Instant.ofEpochMilli(owner.certifiedUntil()));
        });
  }

  public FleetResult<DeviceCredentials> enrol(FleetControl.NewDevice item, List<Trust> makers) {
    Enrolment enrolment = item.enrolment();
    String id = enrolment.stream();
    return attempt(
        () -> stateOf(id),
        () -> {
          Identity device = admit(item.certificate(), id, makers);
          if (owners.find(enrolment.owner()).isEmpty()) {
            return missing("owner", enrolment.owner());
          }
          OwnedStream known = owners.findStream(id).orElse(null);
          if (known == null) {
            registry.enrol(List.of(enrolment));
            keys.bindToNewest(owners.stream(id), device);
          } else if (!known.owner().name().equals(enrolment.owner())
              || !known.state().schema().equals(enrolment.schema())
              || keys.of(known).filter(bound -> bound.keys().equals(device.keys())).isEmpty()) {
            return conflict("the id " + Suggestions.quote(id) + " is taken");
          } else if (known.isSuspended()) {
            return suspended();
          }
          return handOver(owners.stream(id), device);
        });
  }

  public FleetResult<DeviceCredentials> upgrade(
      String id, @Nullable Instant border, boolean sealedOnly, List<Trust> makers) {
    return attempt(
        () -> stateOf(id),
        () -> {
          OwnedStream stream = owners.findStream(id).orElse(null);
          if (stream == null) {
            return missing("stream", id);
          }
          if (stream.isSuspended()) {
            return suspended();
          }
          Identity device = keys.of(stream).orElse(null);
          if (device != null) {
            keys.recheck(device, makers);
          } else if (sealedOnly) {
            throw new UntrustedException("there is none, so the credentials cannot be sealed");
          }
          StreamState.Epoch old = newest(stream);
          if (old.schemaVersion() != registry.schemas.latestVersion(stream.state().schema())) {
            registry.replaceDevice(
                id,
                border,
                new DeviceOptions(old.rawAttributes(), old.perEvent(), !old.provesCounts()));
            if (device != null) {
              keys.bindToNewest(stream, device);
            }
          }
          return handOver(stream, device);
        });
  }

  public FleetResult<DeviceCredentials> replace(
      String id,
      @Nullable Instant border,
      @Nullable DeviceOptions options,
      String certificate,
      List<Trust> makers) {
    return attempt(
        () -> stateOf(id),
        () -> {
          Identity device = admit(certificate, id, makers);
          registry.replaceDevice(id, border, options);
          keys.bindToNewest(owners.stream(id), device);
          return handOver(owners.stream(id), device);
        });
  }

  private Identity admit(String pem, String stream, List<Trust> makers) throws UntrustedException {
    return keys.admit(PemInput.certificate("the device's certificate", pem), stream, makers);
  }

  private FleetResult<DeviceCredentials> handOver(OwnedStream stream, @Nullable Identity device) {
    Credentials credentials = registry.credentials(stream.name());
    HostedOwner owner = stream.owner();
    String text =
        device == null
            ? credentials.toText()
            : SealedCredentials.seal(
                    credentials,
                    Trust.parseUnverified(
                        Objects.requireNonNull(owner.certificate(context.ledger()))),
                    owner::sign,
                    device.keys(),
                    context.random())
                .toText();
    long from = credentials.fromTick() * registry.schemas.of(stream.state(), 0).tickMillis();
    return new FleetResult.Done<>(
        new DeviceCredentials(
            text, device != null, newest(stream).schemaVersion(), Instant.ofEpochMilli(from)));
  }

  private static StreamState.Epoch newest(OwnedStream stream) {
    return stream.state().epochs().get(stream.state().lastEpoch());
  }

  private Optional<StreamState> stateOf(String stream) {
    return owners.findStream(stream).map(OwnedStream::state);
  }

  /** A refusal that comes after {@code touched} has changed must undo the whole transaction. */
  private static <T> FleetResult<T> attempt(Supplier<Optional<?>> touched, Step<T> step) {
    Optional<?> before = touched.get();
    try {
      return step.run();
    } catch (UntrustedException e) {
      return new FleetResult.Refused<>(
          Reason.UNTRUSTED_DEVICE, "the device's certificate: " + e.getMessage());
    } catch (InvalidInputException | PolicyRefusedException e) {
      if (!touched.get().equals(before)) {
        throw e;
      }
      return new FleetResult.Refused<>(Reason.INVALID, String.valueOf(e.getMessage()));
    }
  }

  private static <T> FleetResult<T> missing(String what, String name) {
    return new FleetResult.Refused<>(
        Reason.NOT_FOUND, "there is no " + what + " " + Suggestions.quote(name));
  }

  /** The ledger may have forgotten that the device was replaced. */
  private static <T> FleetResult<T> suspended() {
    return conflict("the stream is suspended until its device is confirmed");
  }

  private static <T> FleetResult<T> conflict(String message) {
    return new FleetResult.Refused<>(Reason.CONFLICT, message);
  }
}
