package io.zeph.shared.internal.plan;

import io.zeph.shared.internal.wire.Since;
import io.zeph.shared.internal.wire.Unknown;
import java.util.Locale;

/** Why a stream takes no part. Codes are stable, and new constants go at the end. */
public enum Refusal {
  ATTRIBUTE_PRIVATE("an attribute that the query reads is private"),
  NEEDS_POPULATION("the owner allows only totals over a population"),
  NEEDS_NOISE("the owner allows only noisy results, so the query needs an EPSILON"),
  NOT_PUBLIC("single readings need the option public"),
  WINDOW_TOO_FINE(
      "the window is not a multiple of the owner's finest window, or its OFFSET is too fine"),
  WRONG_SERVICE("the policy is for another service"),
  WRONG_PROTOCOL("the owner chose another protocol"),
  OUTSIDE_VALIDITY("the policy is not valid at that time"),
  BACKFILL_NOT_ALLOWED("the policy does not cover data from before it was set"),
  PREDICATE_REQUIRED("the owner allows the attribute only under a predicate"),
  BUCKETS_TOO_FINE("the owner allows the attribute only in coarser buckets"),
  DISTORTION_REQUIRED("the owner allows only this stream's own shifted or perturbed sum"),
  EPSILON_ABOVE_BUDGET("one window costs more than the whole budget"),
  FLOOR_TOO_LOW("too few owners qualify for the owner's minimum population"),
  COLLUDERS_TOO_FEW("the plan assumes fewer colluding owners than the policy does"),
  DELTA_TOO_LARGE("the plan's masking graphs may fail too often"),
  SCHEMA_MISMATCH("the device's version of the schema lacks something that the query reads"),
  METADATA_MISMATCH("the stream's metadata does not match the query"),
  INVALID_PLAN("the plan is not well formed"),
  COULD_OVERFLOW("a result could pass 2^63"),
  INVALID_ROSTER("the roster is not made of certified owners as the plan says"),
  UNKNOWN_PLAN("the controller does not hold the plan"),
  UNKNOWN_STREAM("the controller does not hold the stream"),
  ONE_STREAM_PER_OWNER(
      "a noisy query, or one that could overflow, takes one stream from each owner"),
  REVEALS_EVENT_COUNT("the device sends single events, whose number noise cannot hide"),
  INVALID_WINDOW("the window is not one of the plan's"),
  INVALID_SEALS("the seals do not show one chain across the window"),
  NO_READINGS("the stream took no part in the window"),
  INTERVAL_SPENT("the time was already released"),
  BUDGET_EXHAUSTED("the privacy budget is spent"),
  BEFORE_RESTORE("the window began before the controller was restored from a backup"),
  ALREADY_ANSWERED("the controller has answered another set for the window"),
  ATTRIBUTE_IN_USE("another query holds an attribute that this one reads"),
  ABOVE_UPPER_BOUND("the query's upper bound is reached"),
  CERTIFICATE_INVALID("the owner's certificate has expired or is revoked"),
  NOT_RESERVED("the controller holds no reservation for the window"),
  OPTION_NOT_OFFERED("the policy has terms that the registered schema does not offer"),
  TOO_MANY_WINDOWS("the stream has too many windows open"),
  NO_TRUSTED_TRUSTEE("no trustee that the owner trusts takes part"),
  WRONG_RECIPIENT("the owner allows results only for another recipient"),
  INVALID_DESCRIPTOR("the set holds a descriptor that its controller did not make"),
  WINDOW_FIXED(
      "under two-server the window is fixed when the device encrypts, and the query has another"),
  NEEDS_NEW_CREDENTIALS(
      "the device's credentials were made for other two-server terms than the policy has"),
  NOT_REGISTERED("the light server has not answered the device's registration yet"),
  TOO_LARGE_TO_DECODE("a total could be too large to decode under two-server"),
  RECIPIENT_UNSUPPORTED(
      "under two-server the service decodes the result, so a query cannot name a recipient"),
  REPORTED_BY_DEVICE(
      "a light server may open the attribute at that time, so no controller releases it"),
  OTHER_BUDGET("under two-server a group shares one budget, and the owner chose another"),
  @Since(2)
  @Unknown
  UNKNOWN("a reason that only a later release of Zeph knows"),
  @Since(2)
  INVALID_COUNTS("the stream's counts are missing, or are not those that its device proved"),
  @Since(2)
  COUNTS_UNPROVED("a shifted sum needs proved counts, so the device needs new credentials"),
  @Since(2)
  CHOSEN_BY_ID("a total that only a floor protects cannot choose its streams by STREAM_ID"),
  @Since(2)
  CONSENT_MISSING("the owner's controller has not renewed its two-server consent for the round"),
  @Since(2)
  SUSPENDED("the stream is suspended after a restore, until its policy and device are confirmed"),
  @Since(2)
  NOISE_TOO_WEAK(
      "an EPSILON above 10 would show values that too few owners have; lower it, or leave it out"),
  @Since(2)
  WINDOW_CLOSED("the window was closed before the controller could answer"),
  @Since(2)
  WITHDRAWING("the owner is about to withdraw, or its certificate to expire"),
  @Since(2)
  BEFORE_MOVE("the window began before the owner's present controller took over the stream"),
  @Since(2)
  TIME_ZONE_DIFFERS(
      "the server's time-zone data give the window other borders than this party's; update Java on"
          + " both"),
  @Since(2)
  ONLY_PROVED("the owner allows only a proved function"),
  @Since(2)
  FUNCTION_NOT_APPROVED("the owner has not approved this function, or not for such windows"),
  @Since(2)
  PARAMETERS_NOT_APPROVED(
      "the parameters are not those that the owner approved, or set too few readings apart from the"
          + " rest"),
  @Since(2)
  SETUP_MISSING(
      "the function needs the file of `zeph issuer setup`, the same for server and controller"),
  @Since(2)
  INVALID_BATCHES(
      "the sensor's batches are not this stream's, or do not hold the window's readings");

  private final String explanation;

  Refusal(String explanation) {
    this.explanation = explanation;
  }

  public String code() {
    return name().toLowerCase(Locale.ROOT);
  }

  public String explanation() {
    return explanation;
  }
}
