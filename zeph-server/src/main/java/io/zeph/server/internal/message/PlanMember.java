package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;
import io.zeph.shared.internal.wire.WireName;
import org.jspecify.annotations.Nullable;

/**
 * A roster entry, with what its certificate says.
 *
 * @param reporter null unless the plan is under two-server
 * @param hides whether the stream can give holder bits. One that is not counted can if the plan
 *     reads several attributes, since its owner may hide some of them at any time.
 */
@Changed(in = 2, was = PlanMember.PlanMemberV1.class)
@WireName("Seat")
public record PlanMember(
    int index,
    String stream,
    String owner,
    Bytes controller,
    PublicKeys keys,
    boolean counted,
    @Nullable ReportingDevice reporter,
    boolean hides) {

  record PlanMemberV1(
      int index,
      String stream,
      String owner,
      Bytes controller,
      PublicKeys keys,
      boolean counted,
      @Nullable ReportingDevice reporter)
      implements Frozen<PlanMember> {
    @Override
    public PlanMember upgrade() {
      return new PlanMember(index, stream, owner, controller, keys, counted, reporter, counted);
    }
  }
}
