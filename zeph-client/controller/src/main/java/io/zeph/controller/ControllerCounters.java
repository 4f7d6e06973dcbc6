package io.zeph.controller;

import io.zeph.party.internal.runtime.PartyCounters;
import java.util.Map;

/**
 * What a controller has done since it was opened. Every key is always present.
 *
 * @param events {@code plans_accepted}, {@code requests_ready}, {@code requests_deferred}, {@code
 *     tokens_issued}, {@code tokens_resent}, {@code messages_malformed} and {@code messages_forged}
 * @param refusals by the code of their reason
 */
public record ControllerCounters(Map<String, Long> events, Map<String, Long> refusals) {
  static ControllerCounters of(PartyCounters counters) {
    PartyCounters.Snapshot now = counters.snapshot();
    return new ControllerCounters(now.events(), now.refusals());
  }
}
