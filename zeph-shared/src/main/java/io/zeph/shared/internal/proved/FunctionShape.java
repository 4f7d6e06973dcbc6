package io.zeph.shared.internal.proved;

import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.proof.FunctionException;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.crypto.internal.proof.Shape;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.SensorHeader;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.schema.Parameters;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SensorTerms;
import io.zeph.shared.internal.schema.TimeLength;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A proved function for one size of window, which fixes its constraints and its back ends.
 *
 * @param batches the most that such a window has
 */
public record FunctionShape(ProvedFunction function, int batchTicks, int batches) {
  /** Room for the certificates, names and signatures in a receipt. */
  private static final int RECEIPT_BYTES = 3 * Trust.MAX_CERTIFICATE_BYTES + 16_384;

  /** Never evicts: provers and verifiers hold on to programs, and only schemas add any. */
  private static final Map<Shape, Program> PROGRAMS = new ConcurrentHashMap<>();

  public FunctionShape {
    if (batchTicks < 1
        || batchTicks > SensorTerms.MAX_BATCH_TICKS
        || batches < 1
        || batches > SensorTerms.MAX_BATCHES
        || (long) batchTicks * batches * function.inputs().size() > SensorTerms.MAX_READINGS
        || function.tickMillis() < 1
        || function.tickMillis() > Schema.MAX_DURATION_MILLIS
        || function.source().length() > ProvedFunction.MAX_SOURCE_LENGTH) {
      throw new IllegalArgumentException("the function is beyond the limits of a schema");
    }
  }

  /** Empty unless some option offers the function for windows of that size. */
  public static Optional<FunctionShape> of(
      Schema schema, ProvedFunction function, TimeLength window) {
    SensorTerms sensor = schema.sensor();
    return schema.windowsOf(function).contains(window)
        ? Optional.of(
            new FunctionShape(
                function, sensor.batchTicks(), (int) sensor.batchesIn(window, schema.tickMillis())))
        : Optional.empty();
  }

  /** That of the function which a query calls, if it calls one that is offered for its windows. */
  public static Optional<FunctionShape> of(Schema schema, OutputMap map) {
    return map.function()
        .flatMap(function -> of(schema, function, map.disclosure().windows().size()));
  }

  /** Compiles it once. A fault in the source is a {@link FunctionException}. */
  public Program program() {
    if (!Program.isAvailable()) {
      throw new InvalidInputException(
          "proved functions need the Rust library, which this build lacks or could not load");
    }

    return PROGRAMS.computeIfAbsent(shape(), Program::compile);
  }

  public Shape shape() {
    return shapeOf(function, batchTicks, batches, maxProofBytes());
  }

  /** Also for periods that no schema offers. */
  public static Shape shapeOf(
      ProvedFunction function, int batchTicks, int batches, int maxProofBytes) {
    return new Shape(
        function.source(),
        function.inputs().stream()
            .map(input -> new Shape.Input(input.attribute(), input.min(), input.max()))
            .toList(),
        batchTicks,
        batches,
        maxProofBytes);
  }

  /**
   * What a receipt leaves of a message. It assumes the largest headers, since a later version of
   * the schema must not change the back ends that an owner has approved.
   */
  private int maxProofBytes() {
    int parts = Math.min(SensorTerms.MAX_ATTRIBUTES * batches, SensorTerms.MAX_COMMITMENTS);
    return Topics.MAX_MESSAGE_BYTES
        - RECEIPT_BYTES
        - Parameters.MAX_BYTES
        - 3 * ProvedFunction.MAX_SOURCE_LENGTH
        - batches * SensorHeader.MAX_FIXED_BYTES
        - parts * SensorHeader.PART_BYTES;
  }
}
