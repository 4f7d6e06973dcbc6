package io.zeph.benchmarks.micro;

import io.zeph.producer.Outcome;
import io.zeph.producer.Reading;
import io.zeph.producer.ZephProducer;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Sets every attribute of a fitness reading and adds it, through the public SDK. Each tick is
 * filled to the schema's limit, so one call in 10,000 also closes a tick.
 */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up method.
public class ReadingBenchmark {
  private static final int READINGS = 256;

  private final Schema schema = Encoding.FITNESS.schema();
  private final double[][] readings = new double[READINGS][];
  private final boolean[] isEnum = new boolean[schema.attributes().size()];
  private Path folder;
  private ZephProducer producer;
  private Reading reading;
  private long time = Encoding.START_MILLIS;
  private int inTick;

  @Setup
  public void start() throws IOException {
    Random random = new Random(1);
    for (int row = 0; row < READINGS; row++) {
      long[] encoded = Encoding.FITNESS.randomValues(random);
      readings[row] = new double[encoded.length];
      for (int i = 0; i < encoded.length; i++) {
        Attribute attribute = schema.attributes().get(i);
        isEnum[i] = !attribute.isNumber();
        readings[row][i] = attribute.decode(encoded[i]).doubleValue();
      }
    }
    folder = Files.createTempDirectory("zeph-benchmark");
    producer =
        ZephProducer.builder(folder)
            .eventTime()
            .transport((deployment, stream, record) -> CompletableFuture.completedFuture(record))
            .open(Encoding.FITNESS.newCredentials().toText());
    reading = producer.newReading();
  }

  @Benchmark
  public void add() {
    if (inTick++ == schema.maxEventsPerTick()) {
      inTick = 1;
      time += schema.tickMillis();
    }
    double[] values = readings[inTick % READINGS];
    for (int i = 0; i < values.length; i++) {
      if (isEnum[i]) {
        reading.setEncoded(i, (long) values[i]);
      } else {
        reading.setDouble(i, values[i]);
      }
    }
    Outcome outcome = producer.add(time, reading);
    if (outcome != Outcome.ACCEPTED) {
      throw new IllegalStateException("the reading was not added: " + outcome);
    }
  }

  @TearDown
  public void stop() throws IOException {
    producer.close();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
