package io.zeph.controller.internal.protocol;

import io.zeph.controller.internal.owner.EnrolmentRules;
import io.zeph.controller.internal.plan.PlanDelivery;
import io.zeph.controller.internal.token.TokenIssuer;

/**
 * A controller's strategy for one protocol. Policy checks and the ledger are not part of it: they
 * are the same under every protocol.
 *
 * @param enrolment what it needs when a stream is enrolled or changed
 * @param plans how its plans arrive
 * @param tokens how its tokens are issued
 */
public record ControllerProtocol(
    EnrolmentRules enrolment, PlanDelivery plans, TokenIssuer tokens) {}
