package io.zeph.tests.proved;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.stream.StreamAuth;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.SealedBatch;
import io.zeph.shared.internal.message.SensorBatch;
import io.zeph.shared.internal.message.SensorHeader;
import io.zeph.shared.internal.proved.BatchCipher;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.tests.world.World;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** A sensor that signs whatever a test tells it to, also what an honest one would not. */
final class TestSensor {
  private static final Instant FOR_EVER = Instant.parse("2100-01-01T00:00:00Z");

  final PrivateKeys keys;
  Bytes certificate;
  ProvedFunction.Input layout;
  long counter;
  Bytes previous = Bytes.EMPTY;

  private final World world;
  private final Credentials credentials;
  private final Schema schema;

  TestSensor(World world, Credentials credentials) {
    this.world = world;
    this.credentials = credentials;
    schema = SchemaParser.parse("schema", credentials.schemaYaml());
    keys = PrivateKeys.generate(world.random());
    layout = ProvedFunction.Input.of(schema.sensor().attributes().get(0));
    certify(Role.SENSOR, credentials.stream());
  }

  void certify(Role role, String name) {
    certificate = world.issuer().issue(role, name, keys.publicKeys(), Instant.EPOCH, FOR_EVER);
  }

  Bytes revocation() {
    return world
        .issuer()
        .revocationList(
            List.of(Trust.parseUnverified(certificate).serial()), Instant.EPOCH, FOR_EVER);
  }

  /** The messages for some readings from a time on. Null is a tick without one. */
  List<byte[]> sign(long fromMillis, Long... readings) {
    int ticks = schema.sensor().batchTicks();
    List<byte[]> messages = new ArrayList<>();
    for (int first = 0; first < readings.length; first += ticks) {
      BitSet present = new BitSet();
      long[] values = new long[ticks];
      for (int tick = 0; tick < ticks; tick++) {
        present.set(tick, readings[first + tick] != null);
        values[tick] = present.get(tick) ? readings[first + tick] : 0;
      }
      messages.add(batch(fromMillis / schema.tickMillis() + first, present, values));
    }
    return messages;
  }

  void send(long fromMillis, Long... readings) {
    sign(fromMillis, readings).forEach(this::upload);
  }

  void upload(byte[] message) {
    world.logs().append(world.topics().records(), credentials.stream(), message);
  }

  /** As the stream's own device could, whose owner has the ingest key. */
  byte[] tagged(SensorBatch batch) {
    return SensorBatch.FORMAT.encodeTagged(batch, MacKey.of(auth().ingestKey())::hmac);
  }

  private byte[] batch(long fromTick, BitSet present, long[] values) {
    SensorHeader.Part part =
        new SensorHeader.Part(
            layout.layout(schema.tickMillis()), Bytes.of(present.toByteArray()), Bytes.EMPTY);
    SensorHeader header =
        new SensorHeader(
            credentials.deployment(),
            keys.publicKeys().id(),
            credentials.stream(),
            counter++,
            fromTick,
            values.length,
            List.of(part),
            previous);
    SealedBatch sealed = new BatchCipher(auth()).seal(header, new long[][] {values}, keys);
    previous = sealed.signed().hash();
    return tagged(new SensorBatch(credentials.stream(), credentials.epoch(), certificate, sealed));
  }

  private StreamAuth auth() {
    return StreamAuth.create(credentials.master(), credentials.stream(), credentials.epoch());
  }
}
