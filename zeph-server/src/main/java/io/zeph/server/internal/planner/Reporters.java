package io.zeph.server.internal.planner;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.report.ReportLayout;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.schema.Schema;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Which of a query's streams have a device whose reports a light server would open. */
final class Reporters {
  private final BoundQuery query;
  private final OutputMap map;
  private final Schema latest;
  private final Catalog catalog;
  private final String service;
  private final Map<Bytes, Identity> lightServers = new HashMap<>();
  private final IdentityHashMap<ReportTerms, Optional<Refusal>> byTerms = new IdentityHashMap<>();

  Reporters(
      BoundQuery query, Schema latest, Catalog catalog, String service, List<Identity> trustees) {
    this.query = query;
    this.map = query.outputMap();
    this.latest = latest;
    this.catalog = catalog;
    this.service = service;
    trustees.forEach(trustee -> lightServers.put(trustee.keys().id(), trustee));
  }

  /** For a stream whose policy allows the query under two-server. */
  Checked<Candidate.Reporter> of(CatalogStream stream, CatalogStream.Device device) {
    if (query.recipient() != null) {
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
    return catalog
        .receipt(stream.stream(), registered)
        .map(
            receipt ->
                Checked.accept(
                    new Candidate.Reporter(
                        device.epoch(),
                        registered.device(),
                        lightServer,
                        receipt,
                        registered.consent())))
        .orElse(Checked.refuse(Refusal.NOT_REGISTERED));
  }

  private Optional<Refusal> ofTerms(ReportTerms terms) {
    try {
      ReportLayout.of(terms, latest);
    } catch (InvalidInputException e) {
      return Optional.of(Refusal.SCHEMA_MISMATCH);
    }
    return Optional.ofNullable(terms.allow(map, service).refused());
  }
}
