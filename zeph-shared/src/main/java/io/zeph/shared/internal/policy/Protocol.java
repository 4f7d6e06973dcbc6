package io.zeph.shared.internal.policy;

/** How the tokens of a population are masked. */
public enum Protocol {
  /** Controllers mask among themselves, and need no third party. */
  PAIRWISE,
  /** Controllers mask with a few trustees, who take the masks off one set. */
  TRUSTEES
}
