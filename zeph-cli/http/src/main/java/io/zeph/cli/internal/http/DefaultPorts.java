package io.zeph.cli.internal.http;

/** Where each daemon listens, and where commands look for it, unless told otherwise. */
public final class DefaultPorts {
  public static final int SERVER = 8780;
  public static final int ISSUER = 8785;
  public static final int CONTROLLER = 8790;
  public static final int TRUSTEE = 8795;

  private DefaultPorts() {}
}
