package io.zeph.controller;

/**
 * A policy in YAML.
 *
 * @param source what error messages call the text, such as its file's name
 * @param backfill whether it covers earlier data too, even if the text does not say so
 * @param template whether it serves many streams, so that a stream or owner that it names is
 *     ignored; otherwise naming another one is an error
 */
public record PolicyText(String source, String yaml, boolean backfill, boolean template) {
  /** Allows nothing. */
  public static final PolicyText PRIVATE = of("policy", "privacyPolicy: {}\n");

  /** A policy that means what its text says. */
  public static PolicyText of(String source, String yaml) {
    return new PolicyText(source, yaml, false, false);
  }

  /** This policy, also for data from before it is set. */
  public PolicyText withBackfill() {
    return new PolicyText(source, yaml, true, template);
  }

  /** This policy, for any stream and owner. */
  public PolicyText asTemplate() {
    return new PolicyText(source, yaml, backfill, true);
  }
}
