package io.zeph.server.internal.catalog;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Revocations;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.internal.message.Consent;
import io.zeph.shared.internal.message.Delegation;
import io.zeph.shared.internal.message.FormerMetadata;
import io.zeph.shared.internal.message.KeyReceipt;
import io.zeph.shared.internal.message.Registrant;
import io.zeph.shared.internal.policy.Policy;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the planner needs to know of a stream.
 *
 * @param delegation null if the owner is its own party
 * @param credentials changes with the certificate and the delegation
 */
public record CatalogStream(
    String id,
    Owner owner,
    @Nullable Delegation delegation,
    long credentials,
    String schema,
    long tickMillis,
    Map<String, String> metadata,
    List<FormerMetadata> formerMetadata,
    Policy policy,
    long policySinceMillis,
    List<Device> devices) {

  /** A certificate, with the parts that each planning reads. Keys are read from it when needed. */
  public record Owner(
      String name,
      Bytes certificate,
      BigInteger serial,
      long notBeforeMillis,
      long notAfterMillis) {
    static Owner of(Identity identity) {
      return new Owner(
          identity.name(),
          identity.certificate(),
          identity.serial(),
          identity.notBefore().toEpochMilli(),
          identity.notAfter().toEpochMilli());
    }

    public PublicKeys keys() {
      return Trust.parseUnverified(certificate).keys();
    }

    /** As {@link Trust#isCurrent}. */
    public boolean isCurrent(Trust trust, Instant now) {
      long millis = now.toEpochMilli();
      Revocations revocations = trust.revocations();
      return notBeforeMillis <= millis
          && millis <= notAfterMillis
          && trust.vouchesAt(now)
          && (revocations.lists().isEmpty() || !revocations.names(serial));
    }
  }

  /** What the device of one epoch sends. */
  public record Equipment(
      Set<Bytes> columns, Set<String> rawAttributes, boolean perEvent, boolean provesCounts) {}

  /**
   * An epoch, which lasts until the next one begins.
   *
   * @param registered null unless the device sends two-server reports
   */
  public record Device(
      int epoch, long fromTick, Equipment equipment, @Nullable Registered registered) {}

  /** A registration without its sealed key. Its id is what that was sealed for. */
  public record Registered(
      Bytes id, Registrant device, Bytes lightServer, @Nullable Consent consent) {
    public boolean isAnsweredBy(KeyReceipt receipt) {
      return id.equals(receipt.registration()) && lightServer.equals(receipt.lightServer());
    }
  }

  public PublicKeys party() {
    return delegation == null ? owner.keys() : delegation.party();
  }

  public Map<String, String> metadataAt(long millis) {
    return FormerMetadata.inForce(formerMetadata, metadata, millis);
  }

  public List<Registered> registrations() {
    return devices.stream().flatMap(device -> Stream.ofNullable(device.registered())).toList();
  }
}
