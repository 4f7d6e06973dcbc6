package io.zeph.cli.internal.replay;

import io.zeph.cli.internal.input.SortedReadings;
import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.query.internal.result.Note;
import io.zeph.query.internal.result.Projection;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.result.RowNotes;
import io.zeph.query.internal.result.ValueFormat;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Overflow;
import io.zeph.query.internal.sql.Sql;
import io.zeph.server.Recipient;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.planner.LaunchCheck;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.policyfile.PolicyDocument;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.policyfile.PolicyWriter;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaDefaults;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.RecipientText;
import io.zeph.shared.internal.text.TextFiles;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The schema, policy and query of a replay, checked against each other. The checks only save time:
 * the planner and every controller make their own.
 */
record ReplayJob(
    String schemaFile,
    PolicyText policyText,
    PolicyDocument policy,
    String queryFile,
    BoundQuery query,
    @Nullable Recipient recipient) {
  private static final String DEFAULT_SERVICE = "replay";
  private static final String DEFAULT_NAME = "Replay";

  /** More empty windows than this come from a wrong time, and would take hours. */
  private static final long MAX_EMPTY_WINDOWS = 100_000;

  static ReplayJob read(
      Path schemaFile, Path policyFile, Path queryFile, @Nullable Path recipientKey) {
    Schema written = SchemaParser.parse(schemaFile.toString(), TextFiles.read(schemaFile));
    Schema schema = SchemaDefaults.SAFE.apply(schemaFile.toString(), written);
    PolicyText text = PolicyText.of(policyFile.toString(), TextFiles.read(policyFile));
    PolicyDocument policy = PolicyParser.parse(text.source(), text.yaml(), schema);
    BoundQuery query =
        Binder.bind(
            Sql.parseQuery(queryFile.toString(), TextFiles.read(queryFile)), List.of(schema));
    if (query.format() != ValueFormat.JSON) {
      throw new InvalidInputException(
          queryFile + ": replay prints JSON rows; leave VALUE_FORMAT out");
    }
    ReplayJob job =
        new ReplayJob(
            schemaFile.toString(),
            trusting(text, policy.policy(), schema).withBackfill().asTemplate(),
            policy,
            queryFile.toString(),
            query,
            recipientKey == null ? null : recipientOf(query, recipientKey));
    job.requireAllowed();
    return job;
  }

  Schema schema() {
    return query.schema();
  }

  Windows windows() {
    return query.disclosure().windows();
  }

  boolean givesSingleReadings() {
    return query.disclosure().scope() == Disclosure.Scope.EVENTS;
  }

  String queryName() {
    return Objects.requireNonNullElse(query.name(), DEFAULT_NAME);
  }

  /** The replay plays the service that the policy is for. */
  String service() {
    return Objects.requireNonNullElse(policy.policy().service(), DEFAULT_SERVICE);
  }

  List<String> trustees() {
    return ReplayTrustees.of(policy.policy());
  }

  /** The fields of the rows that are printed. No window is live, and none can recover. */
  List<String> fields() {
    Projection projection = query.projection();
    if (query.recipient() == null || recipient != null) {
      return projection.fieldsWithout(Note.EXPECTED, Note.RETRY_UNTIL);
    }
    Row sealed =
        projection.annotated(
            projection.sealed(Map.of(), new Window(0, 0), 0, ""), new RowNotes(null, null, 0));
    return Stream.concat(sealed.values().keySet().stream(), Stream.of(Row.REASON)).toList();
  }

  /** The query to launch. A replay ends when it has counted its rows, so it needs every one. */
  String launchedSql() {
    return omitsFilteredRows() ? query.sql() + " WITH (FILTERED_ROWS = 'MARK')" : query.sql();
  }

  /** Takes a row that is opened. */
  boolean prints(byte[] row) {
    return !omitsFilteredRows()
        || !RowOrder.parse(row).path(Row.STATUS).asText().equals(Row.FILTERED);
  }

  private boolean omitsFilteredRows() {
    return query.projection().hasHaving() && !query.projection().marksFiltered();
  }

  /** A row of the results topic as it is printed. */
  byte[] open(byte[] row) {
    return recipient == null
        ? row
        : recipient
            .open(row)
            .orElseThrow(() -> new ZephException("the results hold a row for another recipient"))
            .json()
            .getBytes(StandardCharsets.UTF_8);
  }

  /** The stream and metadata attributes on which the rows depend. */
  Set<String> queriedAttributes() {
    Set<String> names = new HashSet<>(query.outputMap().sources());
    names.addAll(query.groupBy());
    Condition.attributes(query.filter()).forEach(names::add);
    return names;
  }

  /** From the start of the first reading's window to the end of the last one's. */
  Window span(SortedReadings readings) {
    return new Window(
        windows().at(readings.first().timeMillis()).start(),
        windows().at(readings.last().timeMillis()).end());
  }

  /** The part of the span that the query asks for, if it can run there. */
  Period period(String file, SortedReadings readings) {
    Window span = span(readings);
    if (span.start() < 0) {
      throw new InvalidInputException(
          file, readings.first().line(), "this row's window would start before 1970");
    }
    if (span.length() / windows().size().meanMillis() - readings.count() > MAX_EMPTY_WINDOWS) {
      throw new InvalidInputException(
          String.format(
              Locale.ROOT,
              "%s: the times reach from %s on line %d to %s on line %d, which leaves over %,d"
                  + " windows without a row; correct the wrong time, or use longer windows",
              file,
              Instant.ofEpochMilli(readings.first().timeMillis()),
              readings.first().line(),
              Instant.ofEpochMilli(readings.last().timeMillis()),
              readings.last().line(),
              MAX_EMPTY_WINDOWS));
    }
    Period period = Period.covering(query, span.start(), span.end());
    if (period.isEmpty()) {
      throw new InvalidInputException(
          "%s: no window with readings lies between START_TIME and END_TIME; those with readings reach from %s to %s"
              .formatted(
                  queryFile, Instant.ofEpochMilli(span.start()), Instant.ofEpochMilli(span.end())));
    }
    Policy terms = policy.policy();
    if (terms.validFromMillis() >= period.untilMillis()
        || terms.validUntilMillis() <= period.fromMillis()) {
      throw refused(Refusal.OUTSIDE_VALIDITY);
    }
    return LaunchCheck.require(query, period);
  }

  /** Refuses a query whose totals could wrap around in a group of so many owners. */
  void requireNoOverflow(int owners) {
    try {
      int streams = Math.min(owners, query.upperBound());
      if (sendsReports()) {
        Overflow.requireDecodable(query, streams);
      }
      Overflow.require(query, streams);
    } catch (InvalidInputException e) {
      throw new InvalidInputException(queryFile + ": " + e.getMessage());
    }
  }

  private static PolicyText trusting(PolicyText text, Policy policy, Schema schema) {
    List<String> trustees = ReplayTrustees.of(policy);
    return trustees.isEmpty()
        ? text
        : PolicyText.of(text.source(), PolicyWriter.yaml(policy.withTrustees(trustees), schema));
  }

  private static Recipient recipientOf(BoundQuery query, Path keyFile) {
    Recipient recipient = Recipient.ofKeyFile(keyFile);
    if (!RecipientText.parse(recipient.publicKey()).equals(query.recipient())) {
      throw new InvalidInputException(keyFile + ": this is not the key of the query's RECIPIENT");
    }
    return recipient;
  }

  /** Whether devices send two-server reports, which have limits of their own. */
  private boolean sendsReports() {
    return switch (protocol()) {
      case PAIRWISE, TRUSTEES -> false;
      case TWO_SERVER -> true;
    };
  }

  private Protocol protocol() {
    return PolicyCheck.protocolOf(query.outputMap(), policy.policy()).orElse(Protocol.PAIRWISE);
  }

  private void requireAllowed() {
    Checked<Demands> demands =
        PolicyCheck.of(query.outputMap(), service(), protocol(), policy.policy());
    if (demands.isRefused()) {
      throw refused(demands.refusal());
    }
    Optional<ReportTerms> reports = ReportTerms.of(schema(), policy.policy(), service());
    if (reports.isPresent() && !Reports.isAvailable()) {
      throw new ZephException(
          "two-server needs Zeph's native library, which this build lacks for this platform");
    }
    if (sendsReports()) {
      Refusal refusal =
          query.recipient() != null
              ? Refusal.RECIPIENT_UNSUPPORTED
              : reports.orElseThrow().allow(query.outputMap(), service()).refused();
      if (refusal != null) {
        throw refused(refusal);
      }
    }
    Optional<Refusal> parties =
        PolicyCheck.ofParties(policy.policy(), demands.value(), null, query.recipient());
    if (parties.isPresent()) {
      throw refused(parties.get());
    }
    if (demands.value().leastRoster() > query.upperBound()) {
      throw refused(Refusal.FLOOR_TOO_LOW);
    }
  }

  private PolicyRefusedException refused(Refusal refusal) {
    return new PolicyRefusedException(
        "the policy in %s does not allow this query of %s: %s (%s)"
            .formatted(
                policyText.source(),
                String.join(", ", query.outputMap().sources()),
                refusal.explanation(),
                refusal.code()));
  }
}
