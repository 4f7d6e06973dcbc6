package io.zeph.shared.internal.text;

import io.zeph.shared.InvalidInputException;

/** The rule for the ids of streams, owners and services. */
public final class Names {
  public static final int MAX_LENGTH = 64;

  private Names() {}

  public static boolean isValid(String name) {
    return !name.isEmpty()
        && name.length() <= MAX_LENGTH
        && name.codePoints()
            .noneMatch(
                c -> Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE);
  }

  /** Returns the name, or says what is wrong with it as the id of {@code what}. */
  public static String require(String what, String name) {
    if (!isValid(name)) {
      throw new InvalidInputException(
          "a " + what + " id has 1 to " + MAX_LENGTH + " characters and no control characters");
    }
    return name;
  }
}
