package io.zeph.controller;

import java.util.Map;

/**
 * A stream to enrol. Start from {@link #of}, which leaves every attribute private.
 *
 * @param schema the name of a registered schema, whose latest version the device gets
 * @param metadata public facts, which take precedence over those in the policy's text
 */
public record Enrolment(
    String owner,
    String stream,
    String schema,
    Map<String, String> metadata,
    PolicyText policy,
    DeviceOptions device) {

  /** Copies the metadata. */
  public Enrolment {
    metadata = Map.copyOf(metadata);
  }

  /** A stream with no metadata, a policy that allows nothing, and an ordinary device. */
  public static Enrolment of(String owner, String stream, String schema) {
    return new Enrolment(
        owner, stream, schema, Map.of(), PolicyText.PRIVATE, DeviceOptions.DEFAULT);
  }

  /** This enrolment with other metadata. */
  public Enrolment withMetadata(Map<String, String> values) {
    return new Enrolment(owner, stream, schema, values, policy, device);
  }

  /** This enrolment with another policy. */
  public Enrolment withPolicy(PolicyText text) {
    return new Enrolment(owner, stream, schema, metadata, text, device);
  }

  /** This enrolment with another kind of device. */
  public Enrolment withDevice(DeviceOptions options) {
    return new Enrolment(owner, stream, schema, metadata, policy, options);
  }
}
