package io.zeph.shared.internal.report;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Predicate;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.TimeLength;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a two-server device reports, and what its owner allows to be done with that. The light
 * server's key for the device depends on all of it, so the heavy server can change none of it.
 *
 * @param columns the ids of the reported columns, in the order of their slots
 * @param choices one for each reported attribute, all with the same window
 */
public record ReportTerms(
    String service,
    String schema,
    long tickMillis,
    int maxEventsPerTick,
    List<Bytes> columns,
    List<Choice> choices) {
  public static final Format<ReportTerms> FORMAT =
      Format.of(FormatId.REPORT_TERMS, ReportTerms.class);

  private static final int MAX_BYTES = 64 * 1024;
  private static final int MAX_PERIODS_PER_ROUND = 10_000;

  public ReportTerms {
    columns = List.copyOf(columns);
    choices = List.copyOf(choices);
    if (choices.isEmpty() || tickMillis <= 0 || maxEventsPerTick <= 0) {
      throw new IllegalArgumentException("terms need a choice, a tick and room for a reading");
    }
    long round = choices.get(0).window().meanMillis();
    if (round <= 0
        || round % tickMillis != 0
        || round > Windows.MAX_SIZE_MILLIS
        || choices.stream()
            .anyMatch(
                each ->
                    !each.window().equals(TimeLength.ofMillis(round))
                        || each.protocol() != Protocol.TWO_SERVER
                        || !each.kind().needsPopulation())) {
      throw new IllegalArgumentException(
          "terms are two-server choices with one window of whole ticks");
    }
  }

  /**
   * The terms for a device of this schema, if the policy has an attribute under two-server.
   *
   * @throws InvalidInputException if no device could prove such reports
   */
  public static Optional<ReportTerms> of(Schema schema, Policy policy, String service) {
    List<Choice> choices =
        policy.choices().stream().filter(each -> each.protocol() == Protocol.TWO_SERVER).toList();
    if (choices.isEmpty()) {
      return Optional.empty();
    }
    if (choices.stream().map(Choice::window).distinct().count() > 1) {
      throw new InvalidInputException(
          "a device sends one report a window, so all attributes under two-server need the same"
              + " window");
    }
    if (choices.get(0).window().meanMillis() > Windows.MAX_SIZE_MILLIS) {
      throw new InvalidInputException("a window under two-server has at most 3660 days");
    }
    if (policy.recipient() != null) {
      throw new InvalidInputException(
          "under two-server the service decodes the result, so the policy cannot name a recipient");
    }
    List<Bytes> columns =
        schema.columns().stream()
            .filter(column -> mayReport(column, choices))
            .map(Column::id)
            .toList();
    ReportTerms terms =
        new ReportTerms(
            service,
            schema.name(),
            schema.tickMillis(),
            schema.maxEventsPerTick(),
            columns,
            choices);
    ReportLayout.of(terms, schema);
    if (!terms.isModest()) {
      throw new InvalidInputException(
          "under two-server a device's choices must fit 64 KiB, and its window at most 10,000"
              + " periods of a budget");
    }
    return Optional.of(terms);
  }

  /** The length of a round. Rounds are aligned to the Unix epoch. */
  public long roundMillis() {
    return choices.get(0).window().meanMillis();
  }

  public List<String> attributes() {
    return choices.stream().map(Choice::attribute).toList();
  }

  public Optional<Choice> choice(String attribute) {
    return choices.stream().filter(each -> each.attribute().equals(attribute)).findFirst();
  }

  /** Whether a policy still makes the very choices of these terms for some attributes. */
  public boolean agreeWith(Policy policy, Set<String> attributes) {
    return attributes.stream()
        .allMatch(
            name ->
                choice(name)
                    .filter(own -> policy.choicesOf(name).equals(List.of(own)))
                    .isPresent());
  }

  /** Whether a roster can carry them, and a light server check them in little time. */
  public boolean isModest() {
    return encodedLength() <= MAX_BYTES
        && budgetPeriods().stream()
            .allMatch(
                period ->
                    !period.isPositive()
                        || roundMillis() / period.leastMillis() <= MAX_PERIODS_PER_ROUND);
  }

  /** Whether a budget follows the calendar, which release 0.1.0 cannot read. */
  public boolean hasCalendarPeriod() {
    return budgetPeriods().stream().anyMatch(TimeLength::isCalendar);
  }

  List<TimeLength> budgetPeriods() {
    return choices.stream()
        .flatMap(each -> Stream.ofNullable(each.budget()))
        .map(Budget::period)
        .toList();
  }

  public int encodedLength() {
    return FORMAT.encode(this).length;
  }

  public Bytes hash() {
    return TermsDigest.of(this);
  }

  /** Whether an output may be opened from such reports, and on what demands. */
  public Checked<Demands> allow(OutputMap map, String asking) {
    Disclosure disclosure = map.disclosure();
    Checked<Demands> demands =
        PolicyCheck.of(
            map,
            asking,
            Protocol.TWO_SERVER,
            new Policy(service, 0, Long.MAX_VALUE, false, choices));
    if (demands.isRefused()) {
      return demands;
    }
    boolean reported =
        schema.equals(disclosure.schema())
            && tickMillis == disclosure.tickMillis()
            && maxEventsPerTick == disclosure.maxEventsPerTick()
            && disclosure.openings().stream()
                .allMatch(opening -> columns.contains(opening.column()));
    return reported ? demands : Checked.refuse(Refusal.SCHEMA_MISMATCH);
  }

  /**
   * A predicate's name is no part of a column's id, so only the owner's schema can say which is
   * meant.
   */
  private static boolean mayReport(Column column, List<Choice> choices) {
    Predicate filter = column.filter();
    List<Choice> own =
        choices.stream().filter(each -> column.sources().contains(each.attribute())).toList();
    return own.size() == column.sources().size()
        && own.stream()
            .map(each -> each.limits().onlyWhere())
            .allMatch(name -> name == null || (filter != null && filter.name().equals(name)));
  }
}
