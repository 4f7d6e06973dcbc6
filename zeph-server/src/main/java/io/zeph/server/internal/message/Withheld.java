package io.zeph.server.internal.message;

import io.zeph.shared.internal.wire.Since;
import io.zeph.shared.internal.wire.Unknown;
import java.util.Locale;

/** Why a window has no values. Codes are stable. */
public enum Withheld {
  POPULATION_BELOW_MINIMUM,
  BUDGET_EXHAUSTED,
  INTERVAL_SPENT,
  TOKEN_MISSING,
  COULD_OVERFLOW,
  RESULT_TOO_LARGE,
  QUERY_TERMINATED,
  TRUSTEE_MISSING,
  TRUSTEE_REFUSED,
  UNDECODABLE,
  /** A reason that only a later release knows. */
  @Since(2)
  @Unknown
  UNKNOWN,
  @Since(2)
  CERTIFICATES_INVALID,
  @Since(2)
  CHOSEN_BY_ID,
  @Since(2)
  BEFORE_RESTORE,
  @Since(2)
  RECORDS_MISSING,
  @Since(2)
  CONTROLLERS_MISSING,
  @Since(2)
  NO_READINGS,
  @Since(2)
  TIME_ZONE_DIFFERS;

  public String code() {
    return name().toLowerCase(Locale.ROOT);
  }
}
