package io.zeph.cli.internal.broker;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.files.PrivateFolders;
import java.io.IOException;
import java.net.BindException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.utils.Utils;

/**
 * A real single-node Kafka cluster in this process, on loopback. It keeps records for ever and
 * creates no topic by itself.
 */
public final class EmbeddedBroker implements AutoCloseable {
  private static final int BIND_ATTEMPTS = 3;
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(20);

  private final KafkaNode node;
  private final Listeners listeners;
  private final FileChannel lock;
  private final AtomicBoolean closed = new AtomicBoolean();

  private EmbeddedBroker(KafkaNode node, Listeners listeners, FileChannel lock) {
    this.node = node;
    this.listeners = listeners;
    this.lock = lock;
  }

  /** Starts on a free port, with the topics that {@code dataDir} already holds. */
  public static EmbeddedBroker start(Path dataDir) {
    return start(dataDir, Map.of());
  }

  /**
   * Starts with some broker settings changed. In {@code listeners}, port 0 stands for a free port,
   * and a {@code PLAINTEXT} listener is added if missing. Under an authorizer, its anonymous
   * clients are super users.
   */
  public static EmbeddedBroker start(Path dataDir, Map<String, String> overrides) {
    return start(dataDir, overrides, Map.of());
  }

  /**
   * Starts with users for both SCRAM mechanisms.
   *
   * @param scramUsers passwords by name, which only a new {@code dataDir} takes
   */
  public static EmbeddedBroker start(
      Path dataDir, Map<String, String> overrides, Map<String, String> scramUsers) {
    Path logDir = dataDir.toAbsolutePath().normalize().resolve("log");
    if (logDir.toString().contains(",")) {
      throw new InvalidInputException(dataDir + ": Kafka cannot use a path with a comma in it");
    }
    FileChannel lock = null;
    try {
      // It holds the users' SCRAM credentials, and every topic.
      PrivateFolders.create(logDir);
      lock = FileChannel.open(dataDir.resolve("broker.lock"), CREATE, WRITE);
      acquire(lock);
      KafkaNode.format(logDir, scramUsers);
      return bind(logDir, overrides, lock);
    } catch (Exception e) {
      Utils.closeQuietly(lock, "broker lock");
      if (e instanceof ZephException known) {
        throw known;
      }
      Throwable cause = rootCause(e);
      String reason = cause instanceof FileSystemException ? cause.toString() : cause.getMessage();
      throw new ZephException("cannot start the broker in " + dataDir + ": " + reason, e);
    }
  }

  /** The address of the plaintext listener. */
  public String bootstrapServers() {
    return bootstrapServers(Listeners.PLAINTEXT);
  }

  /** The address of a listener, such as {@code SASL_SSL}. */
  public String bootstrapServers(String listener) {
    return listeners.address(listener);
  }

  /** Stops the broker and leaves its data. Close its clients first. */
  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    // A broker that lost its disk may never finish stopping.
    Thread stopper = new Thread(node::stop, "zeph-broker-stop");
    stopper.setDaemon(true);
    stopper.start();
    try {
      stopper.join(STOP_TIMEOUT.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (stopper.isAlive()) {
      throw new ZephException("the embedded broker did not stop");
    }
    Utils.closeQuietly(lock, "broker lock");
  }

  /** Kafka's own lock comes too late: by then a second node has written to the metadata log. */
  private static void acquire(FileChannel lock) throws IOException {
    try {
      if (lock.tryLock() == null) {
        throw new IOException("another process is using this folder");
      }
    } catch (OverlappingFileLockException e) {
      throw new IOException("another broker is using this folder");
    }
  }

  /** Another process may take a free port between its choice and its use. */
  private static EmbeddedBroker bind(Path logDir, Map<String, String> overrides, FileChannel lock)
      throws IOException {
    for (int attempt = 1; ; attempt++) {
      Listeners listeners = Listeners.resolve(overrides.getOrDefault("listeners", ""));
      try {
        KafkaNode node = KafkaNode.start(BrokerSettings.of(logDir, listeners, overrides));
        return new EmbeddedBroker(node, listeners, lock);
      } catch (RuntimeException e) {
        if (attempt == BIND_ATTEMPTS || !(rootCause(e) instanceof BindException)) {
          throw e;
        }
      }
    }
  }

  private static Throwable rootCause(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null ? failure : rootCause(cause);
  }
}
