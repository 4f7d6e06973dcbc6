package io.zeph.controller;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An enrolled stream.
 *
 * @param devices every device that it has had, oldest first
 * @param needsNewCredentials whether the policy has a shift, two-server terms or a light server
 *     that the newest device cannot serve, which only {@link PrivacyController#replaceDevice}
 *     changes
 * @param suspended whether it waits for {@link PrivacyController#confirm} after a restore
 * @param rejections what the server has lately set aside
 */
public record StreamInfo(
    String id,
    String owner,
    String schema,
    Map<String, String> metadata,
    List<Device> devices,
    boolean needsNewCredentials,
    boolean suspended,
    List<Rejection> rejections) {
  /** One that is not suspended. */
  public StreamInfo(
      String id,
      String owner,
      String schema,
      Map<String, String> metadata,
      List<Device> devices,
      boolean needsNewCredentials) {
    this(id, owner, schema, metadata, devices, needsNewCredentials, false, List.of());
  }

  /**
   * The last message of a kind that the server set aside.
   *
   * @param subject {@code annotation} if the server lacks the stream's latest enrolment, policy,
   *     metadata or device; {@code record} for something that a device sent, or {@code order} for a
   *     grant or deletion, in the last week
   * @param reason a stable code, such as {@code stream_taken}
   */
  public record Rejection(String subject, String reason, Instant at) {}

  /**
   * The holder of one master secret.
   *
   * @param epoch its number in the stream, from 0
   * @param from its readings count from this border until the next device's
   * @param reporting null unless it reports under two-server
   */
  public record Device(
      int epoch,
      Instant from,
      int schemaVersion,
      List<String> rawAttributes,
      boolean perEvent,
      @Nullable Reporting reporting) {}

  /**
   * The two-server terms in a device's credentials. It reports on them for as long as it holds
   * those, whatever the policy becomes, and no controller sees what is released or charged.
   *
   * @param lightServer the name of the trustee that, with the service, could read every report
   * @param from it reports the windows between this time and {@code until}
   * @param until null if it never stops
   */
  public record Reporting(
      String lightServer,
      List<PolicyInfo.AttributeChoice> choices,
      Instant from,
      @Nullable Instant until) {}
}
