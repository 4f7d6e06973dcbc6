package io.zeph.shared.internal.policy;

/** How the tokens of a population are masked. */
public enum Protocol {
  PAIRWISE
}
