package io.zeph.controller;

import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * An enrolled stream.
 *
 * @param devices every device that it has had, oldest first
 */
public record StreamInfo(
    String id, String owner, String schema, Map<String, String> metadata, List<Device> devices) {

  /**
   * The holder of one master secret.
   *
   * @param from its readings count from this border until the next device's
   */
  public record Device(
      int epoch, Instant from, int schemaVersion, List<String> rawAttributes, boolean perEvent) {}
}
