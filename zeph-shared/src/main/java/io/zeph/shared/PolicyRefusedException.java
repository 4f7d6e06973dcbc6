package io.zeph.shared;

/** A well-formed request that the owners' policies do not allow. The message says why. */
public final class PolicyRefusedException extends ZephException {
  private static final long serialVersionUID = 1L;

  /** Creates a refusal that gives its reasons. */
  public PolicyRefusedException(String message) {
    super(message);
  }
}
