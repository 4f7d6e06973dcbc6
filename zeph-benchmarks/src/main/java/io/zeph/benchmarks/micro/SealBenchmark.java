package io.zeph.benchmarks.micro;

import io.zeph.producer.internal.chain.Chain;
import io.zeph.producer.internal.chain.ClockLimits;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaDefaults;
import java.security.SecureRandom;
import java.util.Random;
import java.util.function.Consumer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Adds one reading and closes its tick: keys, pads, seal, MAC and the record's bytes. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up method.
public class SealBenchmark {
  /** The homomorphic MACs that a record has. A new schema's devices make all. */
  public enum Macs {
    NONE,
    COUNTS,
    COUNTS_AND_COLUMNS
  }

  @Param("NONE")
  public Macs macs = Macs.NONE;

  @Param("FITNESS")
  public Encoding encoding;

  private byte[] record;
  private final Consumer<byte[]> sink = this::keep;
  private Schema schema;
  private Chain chain;
  private EncodedReading reading;
  private long time = Encoding.START_MILLIS;

  @Setup
  public void start() {
    schema = encoding.schema();
    if (macs == Macs.COUNTS_AND_COLUMNS) {
      schema = SchemaDefaults.SAFE.apply(encoding.name(), schema);
    }
    Credentials credentials = Encoding.newCredentials(schema, macs != Macs.NONE);
    long tick = time / schema.tickMillis();
    chain =
        Chain.start(schema, credentials, ClockLimits.forDevice(schema), new SecureRandom(), tick);
    reading = new EncodedReading(schema);
    long[] values = encoding.randomValues(new Random(1));
    for (int i = 0; i < values.length; i++) {
      reading.setEncoded(i, values[i]);
    }
  }

  @Benchmark
  public byte[] seal() {
    if (chain.add(reading, time, sink) != Chain.Result.ADDED) {
      throw new IllegalStateException("the reading was not added");
    }
    time += schema.tickMillis();
    chain.advance(time, sink);
    return record;
  }

  private void keep(byte[] bytes) {
    record = bytes;
  }
}
