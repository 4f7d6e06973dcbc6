package io.zeph.benchmarks.micro;

import static io.zeph.benchmarks.micro.Controllers.PLAN;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Window;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** What one controller downloads, in bytes. */
final class MessageSizes {
  private MessageSizes() {}

  /** A plan's roster, in which every stream has its own owner and certificate. */
  static long roster(int controllers) {
    SecureRandom random = new SecureRandom();
    Instant now = Instant.now();
    Issuer issuer = Issuer.create("Benchmark issuer", now, now, random);
    List<RosterEntry> entries = new ArrayList<>();
    for (PublicKeys keys : Controllers.random(controllers).all()) {
      Bytes certificate = issuer.issue(Role.OWNER, "owner-" + entries.size(), keys, now, now);
      entries.add(new RosterEntry("stream-" + entries.size(), certificate, true));
    }
    return Broadcast.FORMAT.encode(
            new Broadcast.RosterChunk(
                PLAN, false, 0, entries, List.of(), List.of(), Bytes.of(new byte[64])))
        .length;
  }

  /** A window's set, addressed to one controller. Dropouts do not make it larger. */
  static long members(int controllers) {
    BitSet all = new BitSet();
    all.set(0, controllers);
    Broadcast.MemberTag tag =
        new Broadcast.MemberTag(PLAN.prefix(PublicKeys.ID_LENGTH), PLAN.prefix(MacKey.TAG_LENGTH));
    Window window = new Window(Encoding.START_MILLIS, Encoding.START_MILLIS + 10_000);
    Bytes set = Bytes.of(all.toByteArray());
    return Broadcast.FORMAT.encode(new Broadcast.Members(PLAN, window, set, List.of(tag))).length;
  }
}
