package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.query.internal.sealed.RowPart;
import io.zeph.query.internal.sealed.SealedRow;
import io.zeph.shared.internal.plan.Plan;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;

/**
 * One version of a group's plan, with what the transformer needs to turn its windows into rows.
 * Each change of roster makes a new one.
 *
 * @param labels the group's values
 * @param emptyReason why windows are withheld if the roster is empty
 */
public record Generation(
    Bytes id, Plan plan, QuerySource source, Map<String, String> labels, Withheld emptyReason)
    implements ToShard, ToCoordinator {

  /** The {@link PlanMember#since} of the members that this plan has brought. */
  public long serial() {
    return serialOf(plan.route(), plan.generation());
  }

  /** Unique among a deployment's plans, as far as 64 bits of a hash are. */
  public static long serialOf(String route, long generation) {
    return Hashes.sha256(
            "zeph/v1/generation",
            Bytes.utf8(route).toArray(),
            ByteBuffer.allocate(Long.BYTES).putLong(generation).array())
        .asBuffer()
        .getLong();
  }

  /** Whether a sealed row with earlier parts and the pads of so many parties fits a message. */
  public boolean sealedRowFits(int parties, List<RowPart> earlier) {
    return SealedRow.fits(source, labels, id, plan, parties, earlier);
  }
}
