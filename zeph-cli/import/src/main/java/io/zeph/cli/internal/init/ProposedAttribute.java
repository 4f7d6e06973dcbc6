package io.zeph.cli.internal.init;

import java.util.List;

/**
 * What a column becomes in the schema.
 *
 * @param range meaningful for numbers and counters
 * @param symbols of an enum
 */
record ProposedAttribute(
    String name,
    String header,
    Kind kind,
    boolean optional,
    NumberRange range,
    List<String> symbols) {
  enum Kind {
    NUMBER,
    /** A number that moves one way, such as a meter's register, so that its sum means nothing. */
    COUNTER,
    BOOLEAN,
    ENUM,
    METADATA
  }

  static ProposedAttribute metadata(String name, String header) {
    return new ProposedAttribute(name, header, Kind.METADATA, true, new NumberRange(), List.of());
  }

  boolean isNumber() {
    return kind == Kind.NUMBER || kind == Kind.COUNTER;
  }
}
