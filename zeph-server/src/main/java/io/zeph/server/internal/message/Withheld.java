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
  TIME_ZONE_DIFFERS,
  @Since(2)
  INVALID_PROOF,
  @Since(2)
  CHECK_FAILED,
  @Since(2)
  READINGS_MISSING,
  @Since(2)
  SENSOR_FORKED,
  @Since(2)
  PARAMETERS_NOT_APPROVED,
  @Since(2)
  SETUP_MISSING;

  public String code() {
    return name().toLowerCase(Locale.ROOT);
  }
}
