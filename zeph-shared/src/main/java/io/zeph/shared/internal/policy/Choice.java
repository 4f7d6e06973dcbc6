package io.zeph.shared.internal.policy;

import io.zeph.shared.internal.schema.Approval;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Limits;
import io.zeph.shared.internal.schema.OptionKind;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.TimeLength;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;
import org.jspecify.annotations.Nullable;

/**
 * What an owner allows for one attribute. It copies the terms of the chosen option, so that a later
 * version of the schema cannot change them.
 *
 * @param clients the minimum population, or 0 where the kind has none
 * @param window the finest window; one tick for {@code public}
 * @param approval null unless the kind is {@code proved}
 */
@Changed(in = 2, was = Choice.ChoiceV1.class)
public record Choice(
    String attribute,
    String option,
    OptionKind kind,
    int clients,
    TimeLength window,
    int collusionPpm,
    int colluders,
    Protocol protocol,
    @Nullable Budget budget,
    Limits limits,
    @Nullable Approval approval) {
  record ChoiceV1(
      String attribute,
      String option,
      OptionKind kind,
      int clients,
      long windowMillis,
      int collusionPpm,
      int colluders,
      Protocol protocol,
      @Nullable Budget budget,
      Limits limits)
      implements Frozen<Choice> {
    ChoiceV1(Choice choice) {
      this(
          choice.attribute,
          choice.option,
          choice.kind,
          choice.clients,
          choice.window.fixedMillis(),
          choice.collusionPpm,
          choice.colluders,
          choice.protocol,
          choice.budget,
          choice.limits);
    }

    @Override
    public Choice upgrade() {
      return new Choice(
          attribute,
          option,
          kind,
          clients,
          windowMillis,
          collusionPpm,
          colluders,
          protocol,
          budget,
          limits);
    }
  }

  /** One with a fixed window. */
  public Choice(
      String attribute,
      String option,
      OptionKind kind,
      int clients,
      long windowMillis,
      int collusionPpm,
      int colluders,
      Protocol protocol,
      @Nullable Budget budget,
      Limits limits) {
    this(
        attribute,
        option,
        kind,
        clients,
        TimeLength.ofMillis(windowMillis),
        collusionPpm,
        colluders,
        protocol,
        budget,
        limits,
        null);
  }
}
