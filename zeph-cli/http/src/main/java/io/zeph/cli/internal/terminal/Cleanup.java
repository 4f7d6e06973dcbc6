package io.zeph.cli.internal.terminal;

import io.zeph.shared.ZephException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.apache.kafka.common.utils.Utils;
import org.slf4j.LoggerFactory;

/**
 * A stack of resources that is closed once, newest first: by {@link #close()}, or when the process
 * ends through Ctrl-C, SIGTERM or {@code System.exit}.
 */
public final class Cleanup implements AutoCloseable {
  /** The process exits after this long, even if a resource hangs while closing. */
  private static final Duration EXIT_TIMEOUT = Duration.ofSeconds(45);

  private static final int DELETE_ATTEMPTS = 5;

  private final ReentrantLock lock = new ReentrantLock();
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final Thread hook = new Thread(this::closeOnExit, "zeph-exit");
  private volatile boolean closing;

  public Cleanup() {
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /** Takes over a resource. If it comes too late, closes it and throws. */
  public <T extends AutoCloseable> T add(T resource) {
    lock.lock();
    try {
      resources.push(resource);
      if (closing) {
        closeAll();
        throw stopped();
      }
      return resource;
    } finally {
      lock.unlock();
    }
  }

  /**
   * Starts a resource and takes it over. A signal waits for the start to end, so that the resource
   * is always closed. For a slow start, call {@link #add} afterwards instead.
   */
  public <T extends AutoCloseable> T open(Supplier<T> start) {
    lock.lock();
    try {
      if (closing) {
        throw stopped();
      }
      return add(start.get());
    } finally {
      lock.unlock();
    }
  }

  /** Creates a folder that only its owner can read, and deletes it with all that it holds. */
  public Path tempDirectory(String prefix) {
    return open(() -> TempDirectory.create(prefix)).path();
  }

  /** Whether closing has begun, so that long loops can end. */
  public boolean isClosing() {
    return closing;
  }

  /** Closes every resource, even if some fail, and then throws the first failure. */
  @Override
  public void close() {
    try {
      closeAll();
    } finally {
      try {
        Runtime.getRuntime().removeShutdownHook(hook);
      } catch (IllegalStateException exiting) {
        // The hook is running, and has nothing left to do.
      }
    }
  }

  /** Whether the process is on its way out. */
  public static boolean isExiting() {
    try {
      Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
      return false;
    } catch (IllegalStateException exiting) {
      return true;
    }
  }

  private void closeAll() {
    closing = true;
    // An interrupt would cut short every close that waits.
    boolean interrupted = Thread.interrupted();
    lock.lock();
    try {
      ZephException failure = null;
      while (!resources.isEmpty()) {
        try {
          resources.pop().close();
        } catch (Exception | Error e) {
          if (failure == null) {
            failure = new ZephException("cannot clean up: " + e.getMessage(), e);
          } else {
            failure.addSuppressed(e);
          }
        }
      }
      if (failure != null) {
        throw failure;
      }
    } finally {
      lock.unlock();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void closeOnExit() {
    Thread closer = new Thread(this::closeAll, "zeph-cleanup");
    closer.setUncaughtExceptionHandler(
        (thread, e) -> LoggerFactory.getLogger(Cleanup.class).warn("{}", e.getMessage()));
    closer.start();
    try {
      closer.join(EXIT_TIMEOUT.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static ZephException stopped() {
    return new ZephException("stopped while starting");
  }

  private record TempDirectory(Path path) implements AutoCloseable {
    static TempDirectory create(String prefix) {
      try {
        return new TempDirectory(Files.createTempDirectory(prefix));
      } catch (IOException e) {
        throw new ZephException(
            "cannot create a folder in "
                + System.getProperty("java.io.tmpdir")
                + "; set TMPDIR to a writable folder",
            e);
      }
    }

    @Override
    public void close() throws IOException {
      // After a signal, the command's own thread may still be adding files.
      for (int attempt = 1; Files.exists(path); attempt++) {
        try {
          Utils.delete(path.toFile());
        } catch (IOException e) {
          if (attempt >= DELETE_ATTEMPTS) {
            throw e;
          }
        }
      }
    }
  }
}
