package io.zeph.controller.internal.plan;

import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.StreamState;
import io.zeph.crypto.internal.stream.ColumnSpec;
import io.zeph.crypto.internal.stream.StreamCipher;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Window;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An entry of a roster that names one of the host's controllers. */
public final class LocalMember {
  /** The outcome of the checks that are the same for most windows, and what it depends on. */
  record Verdict(
      StreamState state,
      int epoch,
      int policies,
      Map<String, String> metadata,
      Checked<ReleaseTerms> terms) {}

  private final Participant participant;
  private final int index;
  private final RosterEntry entry;
  private final Map<Integer, StreamCipher> ciphers = new HashMap<>(2);
  @Nullable Verdict verdict;

  LocalMember(Participant participant, int index, RosterEntry entry) {
    this.entry = entry;
    this.participant = participant;
    this.index = index;
  }

  public Participant participant() {
    return participant;
  }

  public HeldPlan plan() {
    return participant.plan();
  }

  public HostedOwner owner() {
    return participant.owner();
  }

  /** Its position on the roster. */
  public int index() {
    return index;
  }

  /** It has no certificate unless the controller got the whole roster. */
  public RosterEntry entry() {
    return entry;
  }

  /** The stream, if this controller has it. */
  public @Nullable OwnedStream stream() {
    return owner().stream(entry().stream());
  }

  /**
   * Whether the stream has released some of a window's time, under any plan of this group and
   * query.
   */
  public boolean hasAnswered(Window window) {
    return owner().account().hasAnswered(entry.stream(), plan().series(), window);
  }

  /** A cipher that has the keys of the opened columns only. */
  public StreamCipher cipher(ReleaseTerms terms) {
    return ciphers.computeIfAbsent(
        terms.epoch(),
        unused ->
            StreamCipher.create(
                terms.master(),
                terms.stream().name(),
                terms.map().columns().stream()
                    .map(column -> new ColumnSpec(column.definition(), column.width()))
                    .toList(),
                terms.schema().skipTicks()));
  }

  void close() {
    ciphers.values().forEach(StreamCipher::close);
  }
}
