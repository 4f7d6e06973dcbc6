package io.zeph.controller.internal.protocol.twoserver;

import io.zeph.controller.Enrolment;
import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.StreamState;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out what a new device reports under two-server, from when, and to which light server. */
final class ReportingEditor {
  private final PartyContext context;
  private final HostedOwner owner;
  private final Schema schema;

  ReportingEditor(PartyContext context, HostedOwner owner, Schema schema) {
    this.context = context;
    this.owner = owner;
    this.schema = schema;
  }

  /**
   * Null unless the policy has an attribute under two-server.
   *
   * @param earlier the stream's devices so far
   * @param fromMillis the earliest time that both the device and the owner's consent cover
   * @param countsShow whether the server can tell how many readings the device takes
   */
  StreamState.@Nullable Reporting of(
      String stream,
      List<StreamState.Epoch> earlier,
      Policy policy,
      long fromMillis,
      boolean countsShow) {
    String service = context.service().name();
    ReportTerms terms = ReportTerms.of(schema, policy, service).orElse(null);
    if (terms == null) {
      return null;
    }
    if (policy.service() != null && !policy.service().equals(service)) {
      throw new InvalidInputException(
          "the policy is for the service '%s', but the device would report to '%s'"
              .formatted(policy.service(), service));
    }
    PublicKeys lightServer = lightServer(policy.trustees().get(0));
    long handOver = Math.max(fromMillis, openedByOthersUntil(stream, earlier, terms, lightServer));
    long from = Math.max(handOver, policy.validFromMillis());
    for (Choice choice : terms.choices()) {
      Budget limit = choice.budget();
      if (limit != null && countsShow) {
        throw new InvalidInputException(
            "noise cannot hide the readings of a device that sends single events, so it cannot"
                + " report "
                + choice.attribute()
                + " under a budget");
      }
      if (limit != null) {
        from =
            Math.max(
                from,
                budgetFreeFrom(
                    new AttributeBudget(schema.name(), choice.attribute(), limit),
                    stream,
                    lightServer,
                    handOver));
      }
    }
    return new StreamState.Reporting(
        terms, policy.trustees().get(0), lightServer, from, policy.validUntilMillis(), 0);
  }

  /**
   * An old device can send the same readings as the new one, so a light server gets no time that
   * this controller has opened, or that another light server still can.
   */
  private long openedByOthersUntil(
      String stream, List<StreamState.Epoch> earlier, ReportTerms terms, PublicKeys lightServer) {
    return earlier.stream()
        .flatMap(epoch -> Stream.ofNullable(epoch.reporting()))
        .filter(reporting -> !reporting.lightServer().equals(lightServer))
        .mapToLong(reporting -> reporting.lingersUntil(terms.attributes()))
        .reduce(owner.account().releasedUntil(stream, terms.attributes()), Math::max);
  }

  /**
   * Streams that are enrolled together were each checked alone, and must not split one budget
   * between light servers.
   */
  static void requireOneLightServerPerBudget(List<Enrolment> enrolments, List<StreamState> states) {
    Map<List<String>, PublicKeys> lightServers = new HashMap<>();
    for (int i = 0; i < states.size(); i++) {
      StreamState.Reporting reporting = states.get(i).epochs().get(0).reporting();
      if (reporting == null) {
        continue;
      }
      for (Choice choice : reporting.terms().choices()) {
        List<String> budget =
            List.of(enrolments.get(i).owner(), states.get(i).schema(), choice.attribute());
        if (choice.budget() != null
            && !lightServers
                .computeIfAbsent(budget, unused -> reporting.lightServer())
                .equals(reporting.lightServer())) {
          throw keptElsewhere(choice.attribute());
        }
      }
    }
  }

  private static InvalidInputException keptElsewhere(String attribute) {
    return new InvalidInputException(
        "the owner's budget for "
            + attribute
            + " is kept by this controller or by another light server, and cannot be shared");
  }

  /**
   * Two light servers could each open another set of a round, so a device has the first one named.
   */
  private PublicKeys lightServer(String name) {
    String fault = "this controller has no certificate of it among its trustees' certificates";
    for (Bytes certificate : context.settings().trusteeCertificates()) {
      try {
        if (Trust.parseUnverified(certificate).name().equals(name)) {
          return context.verify(certificate, Role.TRUSTEE).keys();
        }
      } catch (UntrustedException e) {
        fault = String.valueOf(e.getMessage());
      }
    }
    throw new InvalidInputException(
        "under two-server the first trustee, '%s', is the light server, but %s"
            .formatted(name, fault));
  }

  /**
   * A light server knows only its own charges, so it gets no budget period that this controller or
   * another light server may charge.
   */
  private long budgetFreeFrom(
      AttributeBudget budget, String stream, PublicKeys lightServer, long replacedAt) {
    long until = owner.account().chargedUntil(budget);
    for (OwnedStream each : owner.streams()) {
      for (StreamState.Lease lease : each.state().leasesOf(budget)) {
        if (!lease.lightServer().equals(lightServer)) {
          until =
              Math.max(
                  until,
                  each.name().equals(stream)
                      ? Math.min(lease.time().end(), replacedAt)
                      : lease.time().end());
        }
      }
    }
    long free = until == 0 || until == Long.MAX_VALUE ? until : budget.periodAt(until - 1).end();
    if (free == Long.MAX_VALUE) {
      throw keptElsewhere(budget.attribute());
    }
    return free;
  }
}
