package io.zeph.shared.internal.policy;

import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Limits;
import io.zeph.shared.internal.schema.OptionKind;
import io.zeph.shared.internal.schema.Protocol;
import org.jspecify.annotations.Nullable;

/**
 * What an owner allows for one attribute. It copies the terms of the chosen option, so that a later
 * version of the schema cannot change them.
 *
 * @param clients the minimum population, or 0 where the kind has none
 * @param windowMillis the finest window; one tick for {@code public}
 */
public record Choice(
    String attribute,
    String option,
    OptionKind kind,
    int clients,
    long windowMillis,
    int collusionPpm,
    int colluders,
    Protocol protocol,
    @Nullable Budget budget,
    Limits limits) {}
