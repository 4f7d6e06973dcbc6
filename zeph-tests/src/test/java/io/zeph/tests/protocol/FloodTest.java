package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.server.internal.message.InternalChannel;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Mark;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Logs;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What one stream can make a shard store, and what one query can make it keep open. */
class FloodTest extends Fleet {
  private static final int BURST = 100_000;

  @Test
  void deviceFloodsOneTick_restIsRejectedAndTheOthersReleaseOnTime() {
    List<Device> devices = enrol(4, AT_LEAST_3);
    launch(TOTALS);
    world.runUntil(minute(1));
    Device flooder = devices.get(3);
    flooder.read(minute(0) + 10_000, Map.of("level", 1));
    flooder.flush().upload();
    List<Logs.Message> log =
        world
            .logs()
            .partition(
                world.topics().records(), world.service().partitions().ofStream(flooder.id()));
    CipherRecord real = CipherRecord.FORMAT.decodeTagged(log.get(log.size() - 1).value());
    MacKey key = world.ingestKey(flooder.id());
    for (int i = 0; i < BURST + 500; i++) {
      Nonce nonce = new Nonce(i, 1);
      Mark head = new Mark(new Node(real.head().node().tick(), true, nonce), 0, real.head().seal());
      CipherRecord record =
          new CipherRecord(
              real.stream(),
              real.epoch(),
              real.chain(),
              real.tail(),
              head,
              null,
              real.values(),
              List.of(),
              real.macs());
      flooder
          .outbox()
          .add(
              CipherRecord.FORMAT.encodeTagged(
                  record, (bytes, length) -> key.gmac(nonce, bytes, length)));
    }
    flooder.upload();
    report(0, devices.subList(0, 3));
    world.runUntil(minute(1) + GRACE);

    assertThat(outcomes()).containsExactly("7/3");
    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED))
        .isEqualTo(Map.of("flood", 501L));
  }

  @Test
  void longBacklogAtOnceAndCopiesOfIt_nothingIsRejected() {
    Device device = enrol(1, AT_LEAST_3).get(0);
    long end = minute(0) + (BURST + 500) * 10_000L;
    world.jumpTo(end);
    for (long time = minute(0); time <= end; time += 10_000) {
      device.read(time, Map.of("level", 1));
    }
    device.outbox().addAll(List.copyOf(device.outbox()));
    device.flush().upload();
    world.settle();

    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED)).isEmpty();
    assertThat(world.counted(ServerCounters.Event.RECORDS_ACCEPTED)).containsValue(BURST + 501L);
  }

  @Test
  void graceLongerThanThousandsOfWindows_laterOnesWaitToOpen() {
    enrol(3, AT_LEAST_3);
    launch(TOTALS.replace("5 SECONDS", "7 DAYS"));
    world.jumpTo(minute(5000));
    world.settle();

    assertThat(
            world.logs().of(world.topics().records()).stream()
                .map(Logs.Message::value)
                .filter(InternalChannel.Envelope.FORMAT::matches)
                .map(
                    bytes ->
                        ToShard.FORMAT.decode(
                            InternalChannel.Envelope.FORMAT
                                .decodeTagged(bytes)
                                .message()
                                .toArray()))
                .filter(ToShard.Open.class::isInstance)
                .distinct()
                .count())
        .isEqualTo(4096);
  }
}
