package io.zeph.cli.internal.history;

import io.zeph.controller.GrantInfo;
import io.zeph.controller.GrantPreview;
import io.zeph.controller.PassInfo;
import io.zeph.controller.Retention;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The JSON that the controller's routes for history answer, as its OpenAPI document explains it.
 * These are copies of the library's records, so that either can change without the other.
 */
final class HistoryResponses {
  private HistoryResponses() {}

  record Grant(
      String view,
      String stream,
      String grantee,
      List<String> attributes,
      Instant from,
      @Nullable Instant until,
      Duration resolution,
      boolean raw,
      Instant releasedUntil,
      String state,
      List<Span> readable,
      List<Span> upcoming,
      @Nullable Instant nextKeysAt,
      @Nullable Instant stopPoint) {
    static Grant of(GrantInfo info) {
      return new Grant(
          info.view(),
          info.stream(),
          info.grantee(),
          info.attributes(),
          info.from(),
          info.until(),
          info.resolution(),
          info.raw(),
          info.releasedUntil(),
          info.state().toString(),
          info.readable().stream().map(Span::of).toList(),
          info.upcoming().stream().map(Span::of).toList(),
          info.nextKeysAt(),
          info.stopPoint());
    }

    static List<Grant> ofAll(List<GrantInfo> grants) {
      return grants.stream().map(Grant::of).toList();
    }
  }

  record Span(
      Instant from,
      @Nullable Instant until,
      List<String> attributes,
      List<String> rawAttributes,
      boolean perEvent) {
    static Span of(GrantInfo.Span info) {
      return new Span(
          info.from(), info.until(), info.attributes(), info.rawAttributes(), info.perEvent());
    }
  }

  record Granted(List<Grant> grants, List<String> warnings) {}

  record Preview(@Nullable Problem problem, List<Grant> grants, List<Exposure> exposures) {
    static Preview of(GrantPreview info) {
      return new Preview(
          info.problem() == null ? null : Problem.of(info.problem()),
          info.grants().stream().map(Grant::of).toList(),
          info.exposures().stream().map(Exposure::of).toList());
    }
  }

  record Problem(String code, String message) {
    static Problem of(GrantPreview.Problem info) {
      return new Problem(info.code(), info.message());
    }
  }

  record Exposure(
      String view,
      String stream,
      List<String> attributes,
      boolean sameGrantee,
      @Nullable Instant from,
      @Nullable Instant until) {
    static Exposure of(GrantPreview.Exposure info) {
      return new Exposure(
          info.view(),
          info.stream(),
          info.attributes(),
          info.sameGrantee(),
          info.from(),
          info.until());
    }
  }

  record Pass(String stream, String reader, Instant until, Instant expiresAt) {
    static Pass of(PassInfo info) {
      return new Pass(info.stream(), info.reader(), info.until(), info.expiresAt());
    }
  }

  record Rule(
      @Nullable Duration rollUpAfter,
      @Nullable Duration resolution,
      @Nullable Duration deleteAfter) {
    static Rule of(Retention info) {
      return new Rule(info.rollUpAfter(), info.resolution(), info.deleteAfter());
    }
  }
}
