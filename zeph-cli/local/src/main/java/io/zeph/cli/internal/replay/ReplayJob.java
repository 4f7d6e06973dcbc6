package io.zeph.cli.internal.replay;

import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Overflow;
import io.zeph.server.internal.message.Period;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.policyfile.PolicyDocument;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.policyfile.PolicyWriter;
import io.zeph.shared.internal.proved.FunctionCheck;
import io.zeph.shared.internal.proved.FunctionShape;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaDefaults;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.TextFiles;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The schema, policy and queries of a replay, checked against each other. The checks only save
 * time: the planner and every controller make their own.
 *
 * @param queries in the order of their file
 */
record ReplayJob(
    String schemaFile,
    Schema schema,
    PolicyText policyText,
    PolicyDocument policy,
    List<ReplayQuery> queries) {
  private static final String DEFAULT_SERVICE = "replay";

  static ReplayJob read(
      Path schemaFile, Path policyFile, Path queryFile, @Nullable Path recipientKey) {
    Schema written = SchemaParser.parse(schemaFile.toString(), TextFiles.read(schemaFile));
    Schema schema = SchemaDefaults.SAFE.apply(schemaFile.toString(), written);
    Binder.requireCallable(schemaFile.toString(), written);
    FunctionCheck.require(schemaFile.toString(), written);
    PolicyText text = PolicyText.of(policyFile.toString(), TextFiles.read(policyFile));
    PolicyDocument policy = PolicyParser.parse(text.source(), text.yaml(), schema);
    List<ReplayQuery> queries = QueryFile.read(queryFile, schema, recipientKey);
    ReplayJob job =
        new ReplayJob(
            schemaFile.toString(),
            schema,
            trusting(text, policy.policy(), schema).withBackfill().asTemplate(),
            policy,
            queries);
    // Of several, only those need the policy that no other feeds, and that depends on the readings'
    // time.
    queries.stream().filter(ReplayQuery::alone).forEach(job::requireAllowed);
    return job;
  }

  /** The shortest windows of any query, or null if one gives single readings. */
  @Nullable Windows finestWindows() {
    return queries.stream().anyMatch(ReplayQuery::givesSingleReadings)
        ? null
        : queries.stream()
            .map(query -> query.bound().base().disclosure().windows())
            .min(Comparator.comparingLong(windows -> windows.size().meanMillis()))
            .orElseThrow();
  }

  /** The replay plays the service that the policy is for. */
  String service() {
    return Objects.requireNonNullElse(policy.policy().service(), DEFAULT_SERVICE);
  }

  List<String> trustees() {
    return ReplayTrustees.of(policy.policy());
  }

  /** The proved functions that the queries call. */
  List<FunctionShape> functions() {
    return queries.stream()
        .flatMap(query -> FunctionShape.of(schema, query.bound().base().outputMap()).stream())
        .distinct()
        .toList();
  }

  /** The stream and metadata attributes on which the rows depend. */
  Set<String> queriedAttributes() {
    Set<String> names = new HashSet<>();
    for (ReplayQuery each : queries) {
      BoundQuery query = each.bound().base();
      names.addAll(query.outputMap().sources());
      names.addAll(query.groupBy());
      Condition.attributes(query.filter()).forEach(names::add);
    }
    return names;
  }

  /** What the policy demands of a query that asks the controllers, or why it is refused. */
  Checked<Demands> demandsOf(BoundQuery query) {
    Checked<Demands> demands =
        PolicyCheck.of(query.outputMap(), service(), protocol(query), policy.policy());
    if (demands.isRefused()) {
      return demands;
    }
    Optional<ReportTerms> reports = ReportTerms.of(schema, policy.policy(), service());
    if (reports.isPresent() && !Reports.isAvailable()) {
      throw new ZephException(
          "two-server needs Zeph's native library, which this build lacks for this platform");
    }
    if (sendsReports(query)) {
      Refusal refusal =
          query.recipient() != null
              ? Refusal.RECIPIENT_UNSUPPORTED
              : reports.orElseThrow().allow(query.outputMap(), service()).refused();
      if (refusal != null) {
        return Checked.refuse(refusal);
      }
    }
    Optional<Refusal> parties =
        PolicyCheck.ofParties(policy.policy(), demands.value(), null, query.recipient());
    if (parties.isPresent()) {
      return Checked.refuse(parties.get());
    }
    return demands.value().leastRoster() > query.upperBound()
        ? Checked.refuse(Refusal.FLOOR_TOO_LOW)
        : demands;
  }

  void requireAllowed(ReplayQuery query) {
    Checked<Demands> demands = demandsOf(query.bound().base());
    if (demands.isRefused()) {
      throw refused(query, demands.refusal());
    }
  }

  void requireValidIn(ReplayQuery query, Period period) {
    Policy terms = policy.policy();
    if (terms.validFromMillis() >= period.untilMillis()
        || terms.validUntilMillis() <= period.fromMillis()) {
      throw refused(query, Refusal.OUTSIDE_VALIDITY);
    }
  }

  /** Refuses a query whose totals could wrap around in a group of so many owners. */
  void requireNoOverflow(ReplayQuery checked, int owners) {
    BoundQuery query = checked.bound().base();
    try {
      int streams = Math.min(owners, query.upperBound());
      if (sendsReports(query)) {
        Overflow.requireDecodable(query, streams);
      }
      Overflow.require(query, streams);
    } catch (InvalidInputException e) {
      throw new InvalidInputException(checked.place() + ": " + e.getMessage());
    }
  }

  private static PolicyText trusting(PolicyText text, Policy policy, Schema schema) {
    List<String> trustees = ReplayTrustees.of(policy);
    return trustees.isEmpty()
        ? text
        : PolicyText.of(text.source(), PolicyWriter.yaml(policy.withTrustees(trustees), schema));
  }

  /** Whether devices send two-server reports, which have limits of their own. */
  private boolean sendsReports(BoundQuery query) {
    return switch (protocol(query)) {
      case PAIRWISE, TRUSTEES, PROVED -> false;
      case TWO_SERVER -> true;
    };
  }

  private Protocol protocol(BoundQuery query) {
    return PolicyCheck.protocolOf(query.outputMap(), policy.policy()).orElse(Protocol.PAIRWISE);
  }

  private PolicyRefusedException refused(ReplayQuery query, Refusal refusal) {
    return new PolicyRefusedException(
        "%sthe policy in %s does not allow this query of %s: %s (%s)"
            .formatted(
                query.alone() ? "" : query.place() + ": ",
                policyText.source(),
                String.join(", ", query.bound().base().outputMap().sources()),
                refusal.explanation(),
                refusal.code()));
  }
}
