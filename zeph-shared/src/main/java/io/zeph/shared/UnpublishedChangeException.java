package io.zeph.shared;

/**
 * A change is stored and in force, but the brokers do not have it yet. It is published when they
 * are back, so there is no need to repeat it.
 */
public final class UnpublishedChangeException extends ZephException {
  private static final long serialVersionUID = 1L;

  /** Reports what keeps the change from the brokers. */
  public UnpublishedChangeException(String message) {
    super(message);
  }
}
