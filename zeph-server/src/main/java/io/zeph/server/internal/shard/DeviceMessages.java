package io.zeph.server.internal.shard;

import io.zeph.server.internal.message.RejectionNotifier;
import io.zeph.server.internal.runtime.Partitions;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.shared.internal.text.Names;
import java.util.Optional;
import java.util.function.Function;

/** Finds the stream of a device's message, and tells its controller if the message is rejected. */
public final class DeviceMessages {
  private final Partitions partitions;
  private final int partition;
  private final StreamRegistry streams;
  private final RejectionNotifier notifier;

  DeviceMessages(
      Partitions partitions, int partition, StreamRegistry streams, RejectionNotifier notifier) {
    this.partitions = partitions;
    this.partition = partition;
    this.streams = streams;
    this.notifier = notifier;
  }

  /** The handler must verify that the message is the stream's own. */
  public Optional<Rejection> handle(
      String id, long now, Function<AnnotatedStream, Optional<Rejection>> handler) {
    AnnotatedStream stream = streams.find(id).orElse(null);
    if (stream == null) {
      return Optional.of(whyUnknown(id));
    }
    Optional<Rejection> rejection = handler.apply(stream);
    if (rejection.isPresent() && stream.takeNotice(now)) {
      notifier.ofRecord(stream.annotation(), rejection.get(), now);
    }
    return rejection;
  }

  private Rejection whyUnknown(String id) {
    if (!Names.isValid(id)) {
      return Rejection.MALFORMED;
    }
    return partitions.ofStream(id) == partition
        ? Rejection.UNKNOWN_STREAM
        : Rejection.WRONG_PARTITION;
  }
}
