package io.zeph.producer.internal.outbox;

/** Starts and stops the SDK's background threads. */
public final class Threads {
  /** A wait that can be started again. */
  public interface Wait {
    void run() throws InterruptedException;
  }

  private Threads() {}

  public static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    return thread;
  }

  /** Finishes a wait whatever happens, and keeps an interrupt for the caller to see. */
  public static void uninterruptibly(Wait wait) {
    boolean interrupted = false;
    while (true) {
      try {
        wait.run();
        break;
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
