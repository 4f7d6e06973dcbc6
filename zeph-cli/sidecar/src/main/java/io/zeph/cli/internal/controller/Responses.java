package io.zeph.cli.internal.controller;

import io.zeph.controller.BudgetInfo;
import io.zeph.controller.FormerQueryInfo;
import io.zeph.controller.OwnerInfo;
import io.zeph.controller.PolicyInfo;
import io.zeph.controller.QueryInfo;
import io.zeph.controller.ReleaseInfo;
import io.zeph.controller.SchemaInfo;
import io.zeph.controller.StreamInfo;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The JSON that the controller's API answers, as its OpenAPI document explains it. These are copies
 * of the library's records, so that either can change without the other.
 */
final class Responses {
  private Responses() {}

  record Schema(String name, int version, String yaml) {
    static Schema of(SchemaInfo info) {
      return new Schema(info.name(), info.version(), info.yaml());
    }
  }

  record Owner(
      String name,
      String controllerId,
      @Nullable Instant certificateExpires,
      boolean certified,
      @Nullable Instant restoredAt,
      List<String> streams) {
    static Owner of(OwnerInfo info) {
      return new Owner(
          info.name(),
          info.controllerId(),
          info.certificateExpires(),
          info.certified(),
          info.restoredAt(),
          info.streams());
    }
  }

  record Stream(
      String id,
      String owner,
      String schema,
      Map<String, String> metadata,
      List<Device> devices,
      boolean needsNewCredentials,
      boolean suspended,
      List<Rejection> rejections,
      @Nullable List<FormerQuery> formerQueries) {
    static Stream of(StreamInfo info, @Nullable List<FormerQueryInfo> former) {
      return new Stream(
          info.id(),
          info.owner(),
          info.schema(),
          info.metadata(),
          info.devices().stream().map(Device::of).toList(),
          info.needsNewCredentials(),
          info.suspended(),
          info.rejections().stream().map(Rejection::of).toList(),
          former == null ? null : former.stream().map(FormerQuery::of).toList());
    }
  }

  record Rejection(String subject, String reason, Instant at) {
    static Rejection of(StreamInfo.Rejection info) {
      return new Rejection(info.subject(), info.reason(), info.at());
    }
  }

  record Device(
      int epoch,
      Instant from,
      int schemaVersion,
      List<String> rawAttributes,
      boolean perEvent,
      @Nullable Reporting reporting) {
    static Device of(StreamInfo.Device info) {
      return new Device(
          info.epoch(),
          info.from(),
          info.schemaVersion(),
          info.rawAttributes(),
          info.perEvent(),
          info.reporting() == null ? null : Reporting.of(info.reporting()));
    }
  }

  record Reporting(
      String lightServer, List<Choice> choices, Instant from, @Nullable Instant until) {
    static Reporting of(StreamInfo.Reporting info) {
      return new Reporting(
          info.lightServer(),
          info.choices().stream().map(Choice::of).toList(),
          info.from(),
          info.until());
    }
  }

  record Policy(
      String yaml,
      Instant since,
      boolean backfill,
      @Nullable String service,
      @Nullable Instant validFrom,
      @Nullable Instant validUntil,
      List<Choice> choices,
      List<String> trustees,
      @Nullable String recipient,
      List<Choice> earlierChoices) {
    static Policy of(PolicyInfo info) {
      return new Policy(
          info.yaml(),
          info.since(),
          info.backfill(),
          info.service(),
          info.validFrom(),
          info.validUntil(),
          info.choices().stream().map(Choice::of).toList(),
          info.trustees(),
          info.recipient(),
          info.earlierChoices().stream().map(Choice::of).toList());
    }
  }

  record Choice(
      String attribute, String option, String kind, String protocol, int clients, String window) {
    static Choice of(PolicyInfo.AttributeChoice info) {
      return new Choice(
          info.attribute(),
          info.option(),
          info.kind(),
          info.protocol(),
          info.clients(),
          info.windowText());
    }
  }

  record Budget(
      String stream,
      String attribute,
      @Nullable Instant periodStart,
      @Nullable Instant periodEnd,
      BigDecimal limit,
      BigDecimal spent,
      BigDecimal remaining) {
    static Budget of(BudgetInfo info) {
      return new Budget(
          info.stream(),
          info.attribute(),
          info.periodStart(),
          info.periodEnd(),
          info.limit(),
          info.spent(),
          info.remaining());
    }
  }

  record Release(
      String stream,
      String service,
      String query,
      String scope,
      List<String> attributes,
      Instant from,
      Instant until,
      long windows,
      BigDecimal epsilon,
      int leastOwners,
      int mostOwners,
      Instant lastIssued,
      @Nullable String function) {
    static Release of(ReleaseInfo info) {
      return new Release(
          info.stream(),
          info.service(),
          info.query(),
          info.scope(),
          info.attributes(),
          info.from(),
          info.until(),
          info.windows(),
          info.epsilon(),
          info.leastOwners(),
          info.mostOwners(),
          info.lastIssued(),
          info.function());
    }
  }

  record Query(
      String service,
      String query,
      String scope,
      List<String> attributes,
      String window,
      BigDecimal epsilon,
      int floor,
      int rosterSize,
      @Nullable String refusal,
      List<String> trustees,
      @Nullable String recipient,
      @Nullable String function) {

    static Query of(QueryInfo info) {
      return new Query(
          info.service(),
          info.query(),
          info.scope(),
          info.attributes(),
          info.windowText(),
          info.epsilon(),
          info.floor(),
          info.rosterSize(),
          info.refusal(),
          info.trustees(),
          info.recipient(),
          info.function());
    }
  }

  record FormerQuery(
      String service,
      String query,
      List<String> attributes,
      Instant lastUntil,
      @Nullable String obstacle,
      @Nullable String heldBy) {
    static FormerQuery of(FormerQueryInfo info) {
      return new FormerQuery(
          info.service(),
          info.query(),
          info.attributes(),
          info.lastUntil(),
          info.obstacle(),
          info.heldBy());
    }
  }
}
