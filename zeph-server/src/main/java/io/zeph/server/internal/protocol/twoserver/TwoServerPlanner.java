package io.zeph.server.internal.protocol.twoserver;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.server.internal.planner.Candidate;
import io.zeph.server.internal.planner.Contribution;
import io.zeph.server.internal.planner.PlannerContext;
import io.zeph.server.internal.planner.PlannerProtocol;
import io.zeph.server.internal.planner.ProtocolChoice;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.KeyReceipt;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.report.ReportLayout;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.schema.PolicyOption;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Takes streams with a device whose reports an available light server would open. */
public final class TwoServerPlanner implements PlannerProtocol {
  private final PlannerContext context;
  private final OutputMap map;
  private final List<String> available;
  private final Map<Bytes, Identity> lightServers = new HashMap<>();
  private final IdentityHashMap<ReportTerms, Optional<Refusal>> byTerms = new IdentityHashMap<>();

  public TwoServerPlanner(PlannerContext context) {
    this.context = context;
    this.map = context.query().outputMap();
    this.available = context.trusteeNames();
    context.trustees().forEach(trustee -> lightServers.put(trustee.keys().id(), trustee));
  }

  /** A group's streams share their budgets, so an owner cannot make up one of its own. */
  @Override
  public boolean matchesOption(Choice choice, PolicyOption option) {
    return Objects.equals(option.budget(), choice.budget());
  }

  @Override
  public Optional<Refusal> checkParties(Policy policy, Demands demands) {
    return PolicyCheck.ofParties(policy, demands, available, context.query().recipient());
  }

  @Override
  public Checked<Contribution> qualify(CatalogStream stream, CatalogStream.Device device) {
    if (context.query().recipient() != null) {
      return Checked.refuse(Refusal.RECIPIENT_UNSUPPORTED);
    }
    CatalogStream.Registered registered = device.registered();
    if (registered == null
        || !registered.device().terms().agreeWith(stream.policy(), map.sources())) {
      return Checked.refuse(Refusal.NEEDS_NEW_CREDENTIALS);
    }
    Optional<Refusal> refusal = byTerms.computeIfAbsent(registered.device().terms(), this::ofTerms);
    if (refusal.isPresent()) {
      return Checked.refuse(refusal.get());
    }
    Identity lightServer = lightServers.get(registered.lightServer());
    if (lightServer == null || !stream.policy().trustees().contains(lightServer.name())) {
      return Checked.refuse(Refusal.NO_TRUSTED_TRUSTEE);
    }
    KeyReceipt receipt = context.catalog().receipt(stream.id(), registered).orElse(null);
    return receipt == null
        ? Checked.refuse(Refusal.NOT_REGISTERED)
        : Checked.accept(
            new DeviceReports(
                device.epoch(), registered.device(), lightServer, receipt, registered.consent()));
  }

  @Override
  public Collection<ProtocolChoice> choicesFor(List<Candidate> candidates) {
    Set<ProtocolChoice> choices = new LinkedHashSet<>();
    for (Candidate each : candidates) {
      if (each.contribution() instanceof DeviceReports reports) {
        choices.add(new TwoServerChoice(this, reports.lightServer(), each.demands().budgets()));
      }
    }
    return choices;
  }

  BoundQuery query() {
    return context.query();
  }

  private Optional<Refusal> ofTerms(ReportTerms terms) {
    try {
      ReportLayout.of(terms, context.latest());
    } catch (InvalidInputException e) {
      return Optional.of(Refusal.SCHEMA_MISMATCH);
    }
    return Optional.ofNullable(terms.allow(map, context.service()).refused());
  }
}
