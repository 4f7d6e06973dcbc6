package io.zeph.controller;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an owner wants a reader to see.
 *
 * @param view the grant's name, unique for its owner. The grantee and the transformer see it.
 * @param grantee the reader's public key, as {@code zeph key public} prints it
 * @param attributes a statistic is granted if all the attributes that it reads are
 * @param until exclusive; null for a grant without an end
 * @param resolution the finest windows that the grantee can open; null for single ticks
 * @param raw whether single readings open too, where the device sends them
 */
public record GrantRequest(
    String owner,
    String view,
    String grantee,
    List<String> streams,
    List<String> attributes,
    Instant from,
    @Nullable Instant until,
    @Nullable Duration resolution,
    boolean raw) {

  /** Keeps unmodifiable copies. */
  public GrantRequest {
    streams = List.copyOf(streams);
    attributes = List.copyOf(attributes);
  }

  /** A request for every tick's statistics, without an end and without single readings. */
  public static GrantRequest of(
      String owner,
      String view,
      String grantee,
      List<String> streams,
      List<String> attributes,
      Instant from) {
    return new GrantRequest(owner, view, grantee, streams, attributes, from, null, null, false);
  }

  /** This request, up to but not including an instant. */
  public GrantRequest withUntil(Instant end) {
    return new GrantRequest(owner, view, grantee, streams, attributes, from, end, resolution, raw);
  }

  /** This request, for whole windows of a length only. */
  public GrantRequest withResolution(Duration length) {
    return new GrantRequest(owner, view, grantee, streams, attributes, from, until, length, raw);
  }

  /** This request, for single readings too. */
  public GrantRequest withRaw() {
    return new GrantRequest(
        owner, view, grantee, streams, attributes, from, until, resolution, true);
  }
}
