package io.zeph.shared.internal.yaml;

import io.zeph.shared.InvalidInputException;

/** Where something starts in a file. Lines and columns count from 1. */
record Place(String source, int line, int column) {
  InvalidInputException error(String message) {
    return new InvalidInputException(source, line, column, message);
  }
}
