package io.zeph.controller.internal.budget;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.SeriesDigest;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Frozen;
import io.zeph.shared.internal.wire.WireName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a stream's time was released for. It is the same in all generations of a plan, so that their
 * windows merge into one {@link ReleaseRun}.
 *
 * @param exclusive the attributes whose time is used up
 * @param budgeted the attributes whose budgets are charged
 * @param attributes all that the release tells something about, public ones too
 * @param fillsFloor whether the stream counted towards a floor or the holders of a cell, so that
 *     other owners hide behind its {@code exclusive} attributes
 * @param twoOptions the attributes for which every policy over that time had both the stream's own
 *     totals and noisy ones
 * @param function the name of the proved function that was run, if any
 */
@Changed(in = 2, was = ReleasePurpose.PurposeV1.class)
@WireName("Purpose")
public record ReleasePurpose(
    Series series,
    List<String> exclusive,
    List<String> budgeted,
    List<String> attributes,
    boolean fillsFloor,
    List<String> twoOptions,
    @Nullable String function) {
  static final Format<ReleasePurpose> FORMAT = Format.of(FormatId.PURPOSE, ReleasePurpose.class);

  /** One that runs no proved function. */
  public ReleasePurpose(
      Series series,
      List<String> exclusive,
      List<String> budgeted,
      List<String> attributes,
      boolean fillsFloor,
      List<String> twoOptions) {
    this(series, exclusive, budgeted, attributes, fillsFloor, twoOptions, null);
  }

  /**
   * Version 1 did not record {@code fillsFloor}. It is assumed for a population without public
   * attributes.
   */
  record PurposeV1(
      Series series, List<String> exclusive, List<String> budgeted, List<String> attributes)
      implements Frozen<ReleasePurpose> {
    @Override
    public ReleasePurpose upgrade() {
      boolean counted =
          series.scope() == Disclosure.Scope.POPULATION
              && attributes.stream()
                  .allMatch(name -> exclusive.contains(name) || budgeted.contains(name));
      return new ReleasePurpose(series, exclusive, budgeted, attributes, counted, List.of());
    }
  }

  /**
   * One group of one query, none of whose windows is answered twice.
   *
   * @param digest a hash of the group's route and of all that the query opens
   */
  public record Series(
      Bytes digest,
      String service,
      String query,
      String schema,
      Disclosure.Scope scope,
      Windows windows,
      long epsilonMicros) {

    public static Series of(Plan plan) {
      Disclosure disclosure = plan.disclosure();
      return new Series(
          SeriesDigest.of(plan),
          plan.service(),
          plan.query(),
          disclosure.schema(),
          disclosure.scope(),
          disclosure.windows(),
          disclosure.epsilonMicros());
    }
  }

  /**
   * Time is released exactly once or charged to a budget, and both only under two options. A public
   * release spends its time too: what the server knows cannot hide other owners afterwards. Nor may
   * it open time in which the stream has hidden others, since it could be subtracted from their
   * total.
   */
  public boolean rulesOut(ReleasePurpose later) {
    return attributes.stream()
        .anyMatch(
            name ->
                later.attributes.contains(name) && spends(name, later) && !sharesTime(name, later));
  }

  private boolean spends(String attribute, ReleasePurpose later) {
    return later.exclusive.contains(attribute)
        || (fillsFloor && exclusive.contains(attribute))
        || (later.budgeted.contains(attribute) && !onlyCharges(attribute));
  }

  /**
   * Noise protects each owner even from a server that knows all others' readings, so this is the
   * owner's choice alone. It is enough that one of the two releases had that consent: whoever
   * leaves the statistics in the middle of a month still gets that month's bill.
   */
  private boolean sharesTime(String attribute, ReleasePurpose other) {
    return (twoOptions.contains(attribute) || other.twoOptions.contains(attribute))
        && ((opensAlone(attribute) && other.onlyCharges(attribute))
            || (onlyCharges(attribute) && other.opensAlone(attribute)));
  }

  private boolean opensAlone(String attribute) {
    return series.scope == Disclosure.Scope.STREAM && exclusive.contains(attribute);
  }

  private boolean onlyCharges(String attribute) {
    return budgeted.contains(attribute) && !exclusive.contains(attribute);
  }

  /** What one window costs an attribute's budget. */
  public long cost(String schema, String attribute) {
    return series.schema.equals(schema) && budgeted.contains(attribute) ? series.epsilonMicros : 0;
  }
}
