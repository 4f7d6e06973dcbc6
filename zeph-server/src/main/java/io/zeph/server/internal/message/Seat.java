package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;
import org.jspecify.annotations.Nullable;

/**
 * A roster entry, with what its certificate says.
 *
 * @param reporter null unless the plan is under two-server
 * @param hides whether the plan reads an attribute that the stream has not made public
 */
@Changed(in = 2, was = Seat.SeatV1.class)
public record Seat(
    int index,
    String stream,
    String owner,
    Bytes controller,
    PublicKeys keys,
    boolean counted,
    @Nullable Reporter reporter,
    boolean hides) {

  record SeatV1(
      int index,
      String stream,
      String owner,
      Bytes controller,
      PublicKeys keys,
      boolean counted,
      @Nullable Reporter reporter)
      implements Frozen<Seat> {
    @Override
    public Seat upgrade() {
      return new Seat(index, stream, owner, controller, keys, counted, reporter, counted);
    }
  }
}
