package io.zeph.crypto.internal.report;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;

/** The key under which one device reports. Thread-safe. */
public final class DeviceKey {
  private final byte[] secret;

  private DeviceKey(byte[] secret) {
    this.secret = secret;
  }

  /** Derives the key from 32 bytes. */
  public static DeviceKey of(Secret secret) {
    ReportCalls.requireLoaded();
    return new DeviceKey(ReportCalls.expose(secret));
  }

  /** The commitment to this key, with which the heavy server verifies the device's reports. */
  public Bytes commitment() {
    return Bytes.wrap(ReportCalls.commitment(secret));
  }

  /**
   * Encrypts a value for each slot, and proves the statement. The context binds only the proof: two
   * reports with one round and label reveal the difference of their values, whatever their
   * contexts.
   *
   * @throws IllegalArgumentException if the values break the statement
   */
  public Bytes report(ProofStatement statement, Bytes round, Bytes context, long[] values) {
    byte[][] labels = ReportCalls.arrays(statement.labels());
    return Bytes.wrap(
        ReportCalls.report(
            secret, statement.code(), labels, round.toArray(), context.toArray(), values));
  }

  byte[] secret() {
    return secret;
  }
}
