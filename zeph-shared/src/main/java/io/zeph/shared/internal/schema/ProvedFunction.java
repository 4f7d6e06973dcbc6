package io.zeph.shared.internal.schema;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.wire.DigestInput;
import io.zeph.shared.internal.wire.FormatId;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A program that a controller runs on one stream's readings, and whose outputs it proves. It holds
 * all that gives those outputs their meaning, so a receipt needs no schema.
 *
 * @param inputs the attributes that it reads, in the order in which a query names them
 * @param parameters values of its public parameters. They are no part of its {@link #hash}.
 */
public record ProvedFunction(
    String name,
    String source,
    List<Input> inputs,
    long tickMillis,
    Map<String, List<Long>> parameters) {
  public static final int MAX_SOURCE_LENGTH = 16_384;

  /**
   * An attribute as a sensor commits to it. The bounds are of its encoded values.
   *
   * @param encoding the hash of how a reading becomes such a value: type, symbols and clamping
   */
  public record Input(String attribute, int scale, long min, long max, Bytes encoding) {
    public static Input of(Attribute attribute) {
      Bytes encoding =
          new DigestInput(FormatId.SENSOR_HEADER)
              .text(attribute.definition())
              .flag(attribute.clamp())
              .sha256("zeph/v2/sensor-encoding");
      return new Input(
          attribute.name(), attribute.scale(), attribute.min(), attribute.max(), encoding);
    }

    /** What a sensor signs, so that an owner cannot give it other units or bounds unnoticed. */
    public Bytes layout(long tickMillis) {
      return new DigestInput(FormatId.SENSOR_HEADER)
          .text(attribute)
          .number(scale)
          .number(min)
          .number(max)
          .bytes(encoding)
          .number(tickMillis)
          .sha256("zeph/v2/sensor-layout");
    }
  }

  public ProvedFunction {
    inputs = List.copyOf(inputs);
    parameters = Parameters.copyOf(parameters);
  }

  /** What an owner approves. */
  public Bytes hash() {
    DigestInput in = new DigestInput(FormatId.PROOF_RECEIPT).text(name).text(source);
    return in.list(layouts(), in::bytes).sha256("zeph/v2/function");
  }

  public List<Bytes> layouts() {
    return inputs.stream().map(input -> input.layout(tickMillis)).toList();
  }

  public List<String> attributes() {
    return inputs.stream().map(Input::attribute).toList();
  }

  /** This function with other values for some of its parameters. */
  public ProvedFunction with(Map<String, List<Long>> values) {
    Map<String, List<Long>> all = new TreeMap<>(parameters);
    all.putAll(values);
    return withOnly(all);
  }

  /** This function with these values and no others. */
  public ProvedFunction withOnly(Map<String, List<Long>> values) {
    return new ProvedFunction(name, source, inputs, tickMillis, values);
  }
}
