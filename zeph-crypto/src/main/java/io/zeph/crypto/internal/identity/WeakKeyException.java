package io.zeph.crypto.internal.identity;

/** A peer's X25519 key has low order, so anyone could compute the secret agreed with it. */
public final class WeakKeyException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public WeakKeyException(PublicKeys peer) {
    super("party " + peer.id() + " has an X25519 key of low order");
  }
}
