package io.zeph.tests.world;

import io.zeph.controller.PolicyText;
import io.zeph.producer.internal.chain.Chain;
import io.zeph.producer.internal.chain.ChainState;
import io.zeph.producer.internal.chain.ClockLimits;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A producer's real chain. Its records wait here until a test uploads them, or tampers first. */
public final class Device implements AutoCloseable {
  private final World world;
  private final Credentials credentials;
  private final Schema schema;
  private final ReadingEncoder encoder;
  private final ControllerNode controller;
  private final List<byte[]> outbox = new ArrayList<>();
  private Chain chain;

  Device(World world, Credentials credentials, ControllerNode controller, long fromMillis) {
    this.world = world;
    this.credentials = credentials;
    this.controller = controller;
    schema = SchemaParser.parse("schema", credentials.schemaYaml());
    encoder = new ReadingEncoder(schema);
    startNewChain(fromMillis);
  }

  public String id() {
    return credentials.stream();
  }

  public Credentials credentials() {
    return credentials;
  }

  public ControllerNode controller() {
    return controller;
  }

  public Chain chain() {
    return chain;
  }

  /** As a device that has lost its state. */
  public void startNewChain(long millis) {
    close();
    chain =
        Chain.start(
            schema,
            credentials,
            ClockLimits.forDevice(schema),
            world.random(),
            millis / schema.tickMillis());
  }

  /** As a device that starts again from a saved state, which may be an old one. */
  public void resume(ChainState state) {
    close();
    chain =
        Chain.resume(schema, credentials, ClockLimits.forDevice(schema), world.random(), state, 0);
  }

  public Chain.Result read(long millis, Map<String, ?> fields) {
    EncodedReading reading = encoder.newReading();
    encoder.fill(fields, reading);
    return chain.add(reading, millis, outbox::add);
  }

  public Device advance(long millis) {
    chain.advance(millis, outbox::add);
    return this;
  }

  public Device flush() {
    chain.flush(outbox::add);
    return this;
  }

  public List<byte[]> outbox() {
    return outbox;
  }

  public void upload() {
    outbox.forEach(record -> world.logs().append(world.topics().records(), id(), record));
    outbox.clear();
  }

  public void setPolicy(String yaml) {
    controller
        .host()
        .apply(world.now(), registry -> registry.setPolicy(id(), PolicyText.of("policy", yaml)));
  }

  @Override
  public void close() {
    if (chain != null) {
      chain.close();
    }
  }
}
