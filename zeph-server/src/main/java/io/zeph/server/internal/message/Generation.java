package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Plan;
import java.util.Map;

/**
 * A plan, with what the transformer needs to turn its windows into rows.
 *
 * @param labels the group's values
 * @param emptyReason why windows are withheld if the roster is empty
 */
public record Generation(
    Bytes id, Plan plan, QuerySource source, Map<String, String> labels, Withheld emptyReason)
    implements ToShard, ToCoordinator {}
