package io.zeph.controller;

import java.time.Instant;

/**
 * The credentials of a stream's newest device.
 *
 * @param text one line for the device, which is secret unless it is sealed
 * @param from the device's records count from here on
 */
public record DeviceCredentials(String text, boolean sealed, int schemaVersion, Instant from) {
  @Override
  public String toString() {
    return "DeviceCredentials[redacted]";
  }
}
